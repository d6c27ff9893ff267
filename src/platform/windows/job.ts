import { dlopen } from "bun:ffi";
import { Failure } from "../../protocol/problem.ts";
import type { ProcessTree } from "../process-tree.ts";

const kernel = dlopen("kernel32.dll", {
  CreateJobObjectW: { args: ["ptr", "ptr"], returns: "u64" },
  SetInformationJobObject: { args: ["u64", "i32", "ptr", "u32"], returns: "i32" },
  QueryInformationJobObject: { args: ["u64", "i32", "ptr", "u32", "ptr"], returns: "i32" },
  AssignProcessToJobObject: { args: ["u64", "u64"], returns: "i32" },
  TerminateJobObject: { args: ["u64", "u32"], returns: "i32" },
  OpenProcess: { args: ["u32", "i32", "u32"], returns: "u64" },
  CloseHandle: { args: ["u64"], returns: "i32" },
}).symbols;

/** JOBOBJECT_BASIC_ACCOUNTING_INFORMATION and JOBOBJECT_EXTENDED_LIMIT_INFORMATION, counted in 32-bit words. */
const ACCOUNTING = { kind: 1, words: 12, activeProcesses: 10 };
const LIMITS = { kind: 9, words: 36, flags: 4 };
const KILL_ON_JOB_CLOSE = 0x2000;
const SET_QUOTA_AND_TERMINATE = 0x0101;
/** What a shell reports for a killed program. */
const KILLED = 137;

/** A job object holds a process and all that it starts, even those whose parent has gone. */
export function jobOf(child: Bun.Subprocess, tethered: boolean): ProcessTree {
  let job = kernel.CreateJobObjectW(null, null);
  if (!job) {
    child.kill();
    throw new Failure("Windows has no room for another command.");
  }
  const handle = kernel.OpenProcess(SET_QUOTA_AND_TERMINATE, 0, child.pid);
  // This fails for a process that has ended already.
  kernel.AssignProcessToJobObject(job, handle);
  kernel.CloseHandle(handle);
  if (tethered) {
    const limits = new Uint32Array(LIMITS.words);
    limits[LIMITS.flags] = KILL_ON_JOB_CLOSE;
    kernel.SetInformationJobObject(job, LIMITS.kind, limits, limits.byteLength);
  }

  return {
    signal(signal) {
      if (!job) return false;
      // A program without a console of ours cannot be asked to end.
      if (signal !== 0) {
        kernel.TerminateJobObject(job, KILLED);
        child.kill();
      }
      const counts = new Uint32Array(ACCOUNTING.words);
      kernel.QueryInformationJobObject(job, ACCOUNTING.kind, counts, counts.byteLength, null);
      if (counts[ACCOUNTING.activeProcesses] !== 0) return true;
      kernel.CloseHandle(job);
      job = 0n;
      return false;
    },
  };
}
