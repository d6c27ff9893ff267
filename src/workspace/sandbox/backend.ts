import { isInside } from "../../platform/paths.ts";
import { runProcess } from "../../platform/process.ts";
import { oneLine } from "../../platform/text.ts";
import type { Problem } from "../../protocol/problem.ts";
import { bubblewrapArgs } from "./bubblewrap.ts";
import { seatbeltArgs } from "./seatbelt.ts";

export interface Backend {
  name: "bubblewrap" | "Seatbelt";
  program: string;
}

export type Probe = { backend: Backend; problem?: undefined } | { backend?: undefined; problem: Problem };

const PROBE_TIMEOUT_MS = 5000;
const INSTALL = "Install bubblewrap: apt install bubblewrap, dnf install bubblewrap or pacman -S bubblewrap.";
const ALLOW_NAMESPACES =
  "Let bwrap create user namespaces. On Ubuntu 24.04 and later, give it an AppArmor profile with the userns rule " +
  "(apparmor-profiles has bwrap-userns-restrict). In a container, the container's own settings must allow them.";

/** Finds this system's sandbox program and tries it once. */
export async function probeBackend(root: string, ownNetwork: boolean): Promise<Probe> {
  const network = ownNetwork ? "none" : "open";
  if (process.platform === "darwin") {
    const args = seatbeltArgs({ rules: [], gaps: [] }, network, []);
    return attempt(
      { name: "Seatbelt", program: "/usr/bin/sandbox-exec" },
      args,
      "Start Chanto outside any other sandbox.",
    );
  }
  if (process.platform !== "linux")
    return {
      problem: {
        message: "This system has no sandbox that Chanto can use.",
        fix: "On Windows, run Chanto's Linux build in WSL 2 to have one.",
      },
    };
  // A bwrap in the project could be anything.
  const trusted = (process.env.PATH ?? "")
    .split(":")
    .filter((folder) => folder.startsWith("/") && (root === "/" || !isInside(root, folder)));
  const program = Bun.which("bwrap", { PATH: trusted.join(":") });
  if (!program) return { problem: { message: "The sandbox needs bubblewrap, which is not installed.", fix: INSTALL } };
  return attempt({ name: "bubblewrap", program }, bubblewrapArgs([], network, ""), ALLOW_NAMESPACES);
}

async function attempt(backend: Backend, args: string[], fix: string): Promise<Probe> {
  const argv = [backend.program, ...args, "/bin/sh", "-c", ":"];
  const { exitCode, stderr } = await runProcess(argv, { cwd: "/", env: {}, timeoutMs: PROBE_TIMEOUT_MS }).catch(
    (error: Error) => ({ exitCode: 1, stderr: error.message }),
  );
  if (exitCode === 0) return { backend };
  return { problem: { message: `The sandbox cannot start: ${oneLine(stderr, 200) || `exit code ${exitCode}`}`, fix } };
}
