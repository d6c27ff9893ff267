/** Makes each service on first use, one per owner, so that an owner need not know its features. */
export class Services<Owner> {
  private readonly made = new Map<(owner: Owner) => unknown, unknown>();

  constructor(private readonly owner: Owner) {}

  use<Service>(create: (owner: Owner) => Service): Service {
    return this.made.getOrInsertComputed(create, () => create(this.owner)) as Service;
  }

  /** Disposes of every service that has `Symbol.asyncDispose`. One that fails does not stop the rest. */
  async dispose(): Promise<void> {
    const services = [...this.made.values()] as (Partial<AsyncDisposable> | undefined)[];
    this.made.clear();
    await Promise.allSettled(services.map(async (service) => (await service)?.[Symbol.asyncDispose]?.()));
  }
}
