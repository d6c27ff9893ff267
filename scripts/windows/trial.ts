import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { ModelServer } from "../../test/support/model-server.ts";
import { call } from "../../test/support/script.ts";

const EXECUTABLE = resolve(process.argv[2] ?? "chanto.exe");
const PASSED = ["SystemRoot", "ComSpec", "PATHEXT", "ProgramFiles", "LOCALAPPDATA", "CHANTO_SHELL"];

export type ToolCall = [name: string, input: Record<string, unknown>];

/** The executable, with a scratch home, a scratch project and a scripted model. */
export class Trial {
  readonly top = realpathSync.native(mkdtempSync(join(tmpdir(), "chanto-check-")));
  readonly root = join(this.top, "My Project");
  readonly home = join(this.top, "home");
  readonly server = new ModelServer({ untooled: "Title" });
  readonly env: Record<string, string | undefined> = {
    ...Object.fromEntries(PASSED.map((name) => [name, process.env[name]])),
    Path: process.env.PATH,
    USERPROFILE: this.home,
    TEMP: join(this.top, "temp"),
    CHANTO_LOCAL_SERVERS: "",
  };

  constructor(files: Record<string, string> = {}, config = "") {
    const { provider, baseUrl, model } = this.server;
    const settings = `provider = "${provider}"\nbase_url = "${baseUrl}"\nmodel = "${model}"\n${config}`;
    for (const folder of [this.root, join(this.top, "temp")]) mkdirSync(folder);
    this.write({ ...files, "../home/.chanto/config.toml": settings });
  }

  write(files: Record<string, string>): void {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.root, name)), { recursive: true });
      writeFileSync(join(this.root, name), text);
    }
  }

  start(calls: ToolCall[], ...flags: string[]): Bun.Subprocess<"ignore", "pipe", "pipe"> {
    this.server.script.push(...calls.map(([name, input]) => call(name, input)), "Done");
    const options = { cwd: this.root, env: this.env, stderr: "pipe", timeout: 120_000 } as const;
    return Bun.spawn([EXECUTABLE, "-p", "Go", ...flags], options);
  }

  /** What the model was told of each call. */
  async run(calls: ToolCall[], ...flags: string[]): Promise<string[]> {
    const child = this.start(calls, ...flags);
    const [output, errors] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    const results = this.server.requests.findLast(({ tools }) => tools.length > 0)?.results ?? [];
    if (results.length !== calls.length) throw new Error(`The session ended early.\n${output}${errors}`);
    return results.map(({ text }) => text);
  }
}
