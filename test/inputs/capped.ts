import { App, chantoCommand, Running } from "../support/index.ts";

/** Bun's heap counts as data, and so does the room that it reserves for compiled code: a gigabyte, unless told. */
export const CAP = ["env", "BUN_JSC_jitMemoryReservationSize=67108864", "prlimit", "--data=1000000000", "--core=0"];

export const cappedCommand = () => [...CAP, ...chantoCommand()];

/** Chanto with a gigabyte of memory at most. */
export class CappedApp extends App {
  override start(args) {
    return this.owned.use(new Running([...cappedCommand(), ...args], { cwd: this.project, env: this.env }));
  }

  /** Runs a shell script in which "$@" starts Chanto. */
  shell(script) {
    const command = ["bash", "-c", script, "bash", ...cappedCommand()];
    return this.owned.use(new Running(command, { cwd: this.project, env: this.env })).end();
  }
}
