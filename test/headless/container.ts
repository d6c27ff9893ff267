import { realpathSync } from "node:fs";
import { join } from "node:path";
import { chantoCommand } from "../support/executable.ts";
import { Running } from "../support/running.ts";

/** A program and the libraries that it loads, as bubblewrap's arguments. */
function withLibraries(program, as = program) {
  const libraries =
    Bun.spawnSync(["ldd", program])
      .stdout.toString()
      .match(/\/\S+(?= \(0x)/g) ?? [];
  return [["--ro-bind", realpathSync(program), as], ...libraries.map((path) => ["--ro-bind", path, path])].flat();
}

/** A root file system that holds Chanto, `sh`, git and nothing else: no coreutils, no /etc. */
export function bareRoot() {
  const [chanto] = chantoCommand();
  return [...withLibraries(chanto), ...withLibraries("/bin/sh"), ...withLibraries(Bun.which("git"), "/bin/git")];
}

export const WHOLE_ROOT = ["--ro-bind", "/", "/"];

/** Starts Chanto as process 1 of a container, as a user with no entry in /etc/passwd and with no terminal. */
export function startInContainer(app, args, { root = WHOLE_ROOT, mounts = [], env = {}, through = [] } = {}) {
  const command = [
    ...["bwrap", "--unshare-user", "--uid", "54321", "--gid", "54321", "--unshare-pid", "--as-pid-1", "--new-session"],
    ...["--die-with-parent", ...root, "--proc", "/proc", "--dev", "/dev", "--bind", app.root, app.root, ...mounts],
    ...through,
    ...chantoCommand(),
    ...args,
  ];
  const environment = { ...app.env, BUN_TMPDIR: undefined, SHELL: undefined, TMPDIR: join(app.root, "tmp"), ...env };
  return app.owned.use(new Running(command, { cwd: app.project, env: environment }));
}
