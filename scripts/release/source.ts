import { cpSync, existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, sep } from "node:path";
import { ROOT } from "../build.ts";

/** Runs a program to its end and returns its output. Throws, with all that it wrote, if it fails. */
export function run(argv: string[], cwd: string, env: Record<string, string> = {}): Buffer {
  const { success, stdout, stderr } = Bun.spawnSync(argv, { cwd, env: { ...process.env, ...env } });
  if (!success) throw new Error(`${argv.join(" ")} failed.\n${stdout}${stderr}`);
  return stdout;
}

/** A temporary folder with a copy of the project in `source`, so that no install touches the checkout's packages. */
export class Workshop {
  readonly root: string = mkdtempSync(join(realpathSync(tmpdir()), "chanto-release-"));
  readonly source: string = join(this.root, "source");

  constructor() {
    const listed = run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], ROOT).toString();
    for (const file of listed.split("\0"))
      if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(this.source, file));
  }

  /** Throws if something that is to be published says where or through which registry it was made. */
  requireAnonymous(name: string, content: Buffer): void {
    const { npm_config_registry, NPM_CONFIG_REGISTRY, BUN_CONFIG_REGISTRY } = process.env;
    const registries = [npm_config_registry, NPM_CONFIG_REGISTRY, BUN_CONFIG_REGISTRY]
      .flatMap((registry) => URL.parse(registry ?? "")?.host ?? [])
      .filter((host) => host !== "registry.npmjs.org");
    const traces = [this.root, ROOT + sep, join(homedir(), ".bun"), join(homedir(), ".npm"), ...registries];
    const trace = traces.find((text) => content.includes(text));
    if (trace) throw new Error(`${name} contains "${trace}".`);
  }

  [Symbol.dispose](): void {
    rmSync(this.root, { recursive: true, force: true });
  }
}
