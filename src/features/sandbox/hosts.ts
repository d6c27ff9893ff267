import type { Runtime } from "../../agent/runtime.ts";
import { DEFAULT_DOMAINS, matchesDomain } from "../../workspace/sandbox/domains.ts";
import type { ProxyRules } from "../../workspace/sandbox/proxy.ts";
import { isManaged, networkSetting } from "./state.ts";

const MAX_OFFERS = 5;

/** Which hosts a session's sandbox may reach through the proxy. */
export class Hosts implements ProxyRules {
  /** Allowed by the user for this session. */
  readonly granted = new Set<string>();
  private readonly declined = new Set<string>();
  private readonly refused = new Set<string>();

  constructor(private readonly runtime: Runtime) {}

  get allowed(): string[] {
    return [...(this.runtime.config.settings.sandbox.allowed_domains ?? DEFAULT_DOMAINS), ...this.granted];
  }

  judge(host: string): "anywhere" | "public" | "refused" {
    const setting = networkSetting(this.runtime);
    if (setting === "deny" || this.isDenied(host)) return "refused";
    // Only a host that the user named in full may lie on this machine or its network.
    const named = [...(this.runtime.config.settings.sandbox.allowed_domains ?? []), ...this.granted];
    if (
      setting === "allow" ||
      matchesDomain(
        named.filter((name) => !name.includes("*")),
        host,
      )
    )
      return "anywhere";
    return matchesDomain(this.allowed, host) ? "public" : "refused";
  }

  onRefusal(host: string): void {
    if (this.refused.size < MAX_OFFERS) this.refused.add(host);
  }

  async resolve(host: string): Promise<string[]> {
    return (await Bun.dns.lookup(host)).sort((a, b) => a.family - b.family).map(({ address }) => address);
  }

  /** Asks the user about each host that was refused since the last call. Returns what to tell the model. */
  async offer(signal: AbortSignal): Promise<string> {
    const hosts = [...this.refused];
    this.refused.clear();
    const notes: string[] = [];
    for (const host of hosts) {
      const title = `The sandbox blocked a connection to ${host}. Allow that host for this session?`;
      const open = !this.isDenied(host) && !this.declined.has(host) && !isManaged(this.runtime) && !signal.aborted;
      const allow =
        open && (await this.runtime.ask({ kind: "confirm", title, unattended: false }, signal).catch(() => false));
      (allow ? this.granted : this.declined).add(host);
      const setting = this.isDenied(host)
        ? "It is in sandbox.denied_domains."
        : "The user can add it to sandbox.allowed_domains.";
      notes.push(`The sandbox blocked ${host}. ${allow ? "The user has now allowed it: try again." : setting}`);
    }
    return notes.join("\n");
  }

  private isDenied(host: string): boolean {
    return matchesDomain(this.runtime.config.settings.sandbox.denied_domains, host);
  }
}
