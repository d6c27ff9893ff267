import type { FrontendName, Launch } from "../protocol/launch.ts";
import type { ServerHost, ServerOptions } from "../protocol/server.ts";

/** A subcommand that is a frontend of its own, and opens sessions as its clients ask. Chanto's flags follow its name. */
export interface Server {
  name: string;
  args?: string;
  summary: string;
  frontend: FrontendName;
  /** Resolves to the exit code. */
  run(host: ServerHost, launch: Launch, options: ServerOptions): Promise<number>;
}

const HTTP_ARGS = "[--host <address>] [--port <number>] [--runs]";

export const SERVERS: readonly Server[] = [
  {
    name: "serve",
    args: HTTP_ARGS,
    summary: "Serve sessions and runs over HTTP",
    frontend: "http",
    run: async (...given) => (await import("../frontends/http/index.ts")).serve(...given),
  },
  {
    name: "web",
    args: HTTP_ARGS,
    summary: "Serve the HTTP API, and a page to work in from a browser",
    frontend: "http",
    run: async (...given) => {
      const { pageAsset } = await import("../frontends/web/index.ts");
      return (await import("../frontends/http/index.ts")).serve(...given, pageAsset);
    },
  },
  {
    name: "acp",
    summary: "Work in an editor, over the Agent Client Protocol",
    frontend: "acp",
    run: async (host, launch) => (await import("../frontends/acp/index.ts")).acp(host, launch),
  },
];
