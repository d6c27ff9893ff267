/** Makes each service on first use, one per owner, so that an owner need not know its features. */
export class Services<Owner> {
  private readonly made = new Map<(owner: Owner) => unknown, unknown>();

  constructor(private readonly owner: Owner) {}

  use<Service>(create: (owner: Owner) => Service): Service {
    if (!this.made.has(create)) this.made.set(create, create(this.owner));
    return this.made.get(create) as Service;
  }

  /** Disposes of every service that has `Symbol.asyncDispose`. One that fails does not stop the rest. */
  async dispose(): Promise<void> {
    const services = [...this.made.values()] as (Partial<AsyncDisposable> | undefined)[];
    this.made.clear();
    await Promise.allSettled(services.map(async (service) => (await service)?.[Symbol.asyncDispose]?.()));
  }
}
