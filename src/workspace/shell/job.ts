import { normalize } from "node:path";
import type { Child, OutputListener } from "../../platform/process.ts";
import { oneLine } from "../../platform/text.ts";
import type { Output } from "./output.ts";

const LABEL_COLUMNS = 80;
const MAX_REPORT_BYTES = 16 * 1024;

export interface JobParts {
  id: string;
  command: string;
  description: string;
  output: Output;
  start(onOutput: OutputListener): Child;
}

/** One shell command, in the foreground or not. */
export class Job implements Child {
  readonly id: string;
  readonly command: string;
  readonly label: string;
  readonly output: Output;
  readonly startedAt = Date.now();
  readonly exited: Promise<number>;
  exitCode?: number;
  stopped = false;
  /** Where the shell ended up, unless the command left it by `exit` or `exec`. */
  finalFolder?: string;

  private readonly child: Child;
  private change = Promise.withResolvers<void>();

  constructor({ id, command, description, output, start }: JobParts) {
    this.id = id;
    this.command = command;
    this.label = oneLine(description, LABEL_COLUMNS);
    this.output = output;
    let report = Buffer.alloc(0);
    this.child = start((chunk, stream) => {
      if (stream === "stdout") output.write(chunk);
      else if (report.length < MAX_REPORT_BYTES) report = Buffer.concat([report, chunk]);
      this.announce();
    });
    this.exited = this.child.exited.then((code) => {
      const [complaints = "", folder] = report.toString().split("\0");
      output.write(Buffer.from(complaints));
      output.end();
      this.finalFolder = folder && normalize(folder.replace(/\n$/, ""));
      this.exitCode = code;
      this.announce();
      return code;
    });
  }

  get running(): boolean {
    return this.exitCode === undefined;
  }

  get outcome(): string {
    if (this.running) return "Still running";
    if (this.stopped) return "Stopped";
    return `${this.exitCode === 0 ? "Completed" : "Failed"} · exit ${this.exitCode}`;
  }

  /** Resolves at the next output, or at the exit. */
  changed(): Promise<void> {
    return this.running ? this.change.promise : Promise.resolve();
  }

  /** Also ends what a finished command left running in its group. */
  async kill(): Promise<void> {
    this.stopped ||= this.running;
    await this.child.kill();
    await this.exited;
  }

  private announce(): void {
    this.change.resolve();
    this.change = Promise.withResolvers();
  }
}
