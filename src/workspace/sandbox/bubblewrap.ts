import { basename, join } from "node:path";
import { namesIn } from "../../platform/disk.ts";
import type { Rule, SandboxPolicy } from "./policy.ts";

/** Root keeps what it needs to work on other users' files. None of these gets past a read-only mount. */
const ROOT_CAPABILITIES = ["CAP_DAC_OVERRIDE", "CAP_CHOWN", "CAP_FOWNER"];

/** What is shown in place of other things, as names in the sandbox's own folder. */
export const PROPS = { emptyFile: "empty", ignoredFolder: "ignored" };

export function bubblewrapArgs(rules: Rule[], network: SandboxPolicy["network"], props: string): string[] {
  const hiddenFolders = rules.filter(({ access, folder }) => access === "hide" && folder);
  return [
    ...["--ro-bind", "/", "/"],
    ...rules.flatMap((rule) => mount(rule, props)),
    // Only now, as deeper rules had to make their mount points in them.
    ...hiddenFolders.flatMap(({ path }) => ["--remount-ro", path]),
    ...["--dev", "/dev", "--proc", "/proc", "--chdir", "/"],
    ...["--unshare-pid", "--unshare-ipc", "--new-session", "--die-with-parent"],
    ...(network === "open" ? [] : ["--unshare-net"]),
    ...["--cap-drop", "ALL"],
    ...(process.getuid?.() === 0 ? ROOT_CAPABILITIES.flatMap((name) => ["--cap-add", name]) : []),
    "--",
  ];
}

function mount({ path, access, folder, source = path }: Rule, props: string): string[] {
  if (access === "write") return ["--bind", path, path];
  if (access !== "read") return folder ? ["--tmpfs", path] : ["--ro-bind", join(props, PROPS.emptyFile), path];
  // `git clean` and `git stash -u` fail on an empty folder that they cannot remove, but pass over an ignored one.
  const placeholder = folder && basename(path).startsWith(".") && namesIn(path).length === 0;
  return ["--ro-bind", placeholder ? join(props, PROPS.ignoredFolder) : source, path];
}
