import type { Runtime } from "../../agent/runtime.ts";
import { type Declared, declaredServers } from "../../extensions/mcp/sources.ts";
import type { Session } from "../../session/session.ts";
import type { Hub } from "./hub.ts";

/** All that a session holds until it has a server. */
class McpState {
  /** The project whose servers these are. Moving to another does not start that one's. */
  root?: string;
  hub?: Hub;
  /** Set from when servers are known of until the code for them has loaded. */
  waking?: () => Promise<Hub>;

  private problems: string[] = [];

  constructor(private readonly runtime: Runtime) {}

  /** Warns once of each source that cannot be read. */
  readServers(): Declared[] {
    const { servers, problems } = declaredServers(this.runtime.config);
    for (const problem of problems) if (!this.problems.includes(problem)) this.runtime.notify("warning", problem);
    this.problems = problems;
    return servers;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.hub?.close();
  }
}

/** For `runtime.use`. */
export function mcpState(runtime: Runtime): McpState {
  return new McpState(runtime);
}

export async function openHub(session: Session): Promise<Hub> {
  const { Hub } = await import("./hub.ts");
  const state = session.runtime.use(mcpState);
  state.hub ??= new Hub(session);
  return state.hub;
}
