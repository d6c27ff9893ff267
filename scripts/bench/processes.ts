import { readdirSync, readFileSync } from "node:fs";

/** "" once the process has gone. */
function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}

/** Every process that runs with this scratch home, so a daemon that has left its parent counts too. */
export function processesOf(home: string): number[] {
  const pids = readdirSync("/proc").map(Number).filter(Boolean);
  return pids.filter((pid) => readProc(`${pid}/environ`).split("\0").includes(`HOME=${home}`));
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function residentMb(pid: number): number {
  return Number(readProc(`${pid}/status`).match(/^VmRSS:\s*(\d+)/m)?.[1] ?? 0) / 1024;
}

export function openFiles(pid: number): number {
  return readdirSync(`/proc/${pid}/fd`).length;
}

const TICK_MS = 10;

/** The CPU time of a process and of the children that it has waited for. */
export function cpuMs(pid: number): number {
  const fields = readProc(`${pid}/stat`)
    .replace(/^.*\) /s, "")
    .split(" ");
  return sum(fields.slice(11, 15).map(Number)) * TICK_MS;
}

export function stop(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has just ended by itself.
  }
}
