import { expect } from "bun:test";
import { App, call, needs, Running, SOURCE_COMMAND } from "../support/index.ts";
import { terminalWith } from "../support/terminal.ts";

// From source, since a build that was compiled ahead of time needs no JIT.
const COMMAND = ["prlimit", "--data=1000000000", "--core=0", ...SOURCE_COMMAND];

needs("prlimit")(
  "with too little memory for the JIT, Bash and the TUI name a way out that works",
  async () => {
    await using app = new App();
    const bash = async (env = {}) => {
      app.server.script.push(call("Bash", { command: "echo hi" }), "Done.");
      const options = { cwd: app.project, env: { ...app.env, ...env } };
      await app.owned.use(new Running([...COMMAND, "-p", "Go", "--yolo"], options)).end();
      return app.server.requests.at(-1).lastResult;
    };
    const [, name, value] = /(BUN_JSC_\w+)=(\d+)/.exec(await bash());
    expect((await bash({ [name]: value })).trim()).toBe("hi");
    await terminalWith(app, COMMAND, { columns: 200 }).sees(`${name}=${value}`);
  },
  60_000,
);
