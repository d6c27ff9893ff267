import { WINDOWS } from "../../platform/system.ts";
import type { SessionRuntime } from "../../session/runtime.ts";

type Release = () => void;

const ES_CONTINUOUS = 0x80000000;
const ES_SYSTEM_REQUIRED = 1;

/** Each holds for as long as `cat` runs, which ends with Chanto's pipe however Chanto ends. */
const INHIBITORS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["caffeinate", "-i", "cat"],
  linux: ["systemd-inhibit", "--what=idle", "--mode=block", "--who=Chanto", "--why=Chanto is working", "cat"],
};

/** Prevents idle sleep whenever `keep_awake` says so, until the session closes. */
export function holdAwake(runtime: SessionRuntime): void {
  let release: Release | undefined;
  let refused = false;

  function wanted(): boolean {
    const { busy, jobs, agents, loop } = runtime.status;
    const when = runtime.config.settings.keep_awake;
    if (refused || when === "never" || runtime.closing.signal.aborted) return false;
    const background =
      jobs.length > 0 || loop !== null || agents.some((one) => one.background && one.state === "running");
    return when === "always" || background || (busy && runtime.interactions.open.length === 0);
  }

  function update(): void {
    if (wanted() === (release !== undefined)) return;
    if (release) {
      release();
      release = undefined;
    } else {
      release = share(() => {
        refused = true;
        update();
      });
      refused ||= !release;
    }
    runtime.setStatus({ awake: release !== undefined });
  }

  const moments = ["status", "interaction", "interaction-end", "terminal-settings"];
  runtime.events.subscribe(runtime.events.seq, ({ type }) => moments.includes(type) && update());
  runtime.closing.signal.addEventListener("abort", update);
  update();
}

const holders = new Set<() => void>();
let releaseAll: Release | undefined;

/** The sessions of one process share one hold. */
function share(onLost: () => void): Release | undefined {
  releaseAll ??= inhibit(() => {
    for (const tell of [...holders]) tell();
  });
  if (!releaseAll) return undefined;
  holders.add(onLost);
  return () => {
    holders.delete(onLost);
    if (holders.size > 0) return;
    releaseAll?.();
    releaseAll = undefined;
  };
}

/** `onLost` is called if the system refuses. Returns nothing where there is no way to ask. */
function inhibit(onLost: () => void): Release | undefined {
  if (WINDOWS) {
    void setExecutionState(ES_CONTINUOUS + ES_SYSTEM_REQUIRED);
    return () => void setExecutionState(ES_CONTINUOUS);
  }
  const [name = "", ...args] = INHIBITORS[process.platform] ?? [];
  const program = Bun.which(name, { PATH: process.env.PATH });
  if (!program) return undefined;
  let released = false;
  const child = Bun.spawn([program, ...args], {
    env: process.env,
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  child.unref();
  void child.exited.then(() => released || onLost());
  return () => {
    released = true;
    void child.stdin.end();
  };
}

async function setExecutionState(flags: number): Promise<void> {
  const { dlopen } = await import("bun:ffi");
  dlopen("kernel32.dll", {
    SetThreadExecutionState: { args: ["u32"], returns: "u32" },
  }).symbols.SetThreadExecutionState(flags);
}
