import { WINDOWS } from "../../platform/system.ts";
import { quote } from "./quote.ts";

/** Gathers its input, and runs it when the input ends. */
const SCRIPT = `while IFS= read -r line; do chores="$chores$line
"; done; eval "$chores"`;

/**
 * Cleans up after a session, however it ends: a small shell holds the chores, and does them when its pipe
 * closes, which happens even if Chanto is killed outright.
 */
export class Janitor {
  /** Tells this session's processes from all others. */
  private readonly mark = 2 ** 40 + Math.floor(Math.random() * 2 ** 40);
  /** On Windows, which has no such shell: job objects end the processes, and `finish` removes these. */
  private readonly folders: string[] = [];
  private shell?: Bun.Subprocess<"pipe", "ignore", "ignore">;

  /**
   * Shell code that marks a process and all that descend from it, even through `setsid` or `env -i`. The mark is
   * the limit on file locks, which Linux passes on and shows but does not enforce.
   */
  readonly marking = process.platform === "linux" ? `ulimit -Sx ${this.mark} 2>/dev/null` : ":";

  /** From now on, marked processes end with the session. */
  start(): void {
    if (this.shell || WINDOWS) return;
    this.shell = Bun.spawn(["/bin/sh", "-c", SCRIPT], {
      cwd: "/",
      env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
      stdio: ["pipe", "ignore", "ignore"],
      detached: true,
    });
    this.shell.unref();
    const marked = `grep -ls "^Max file locks  *${this.mark} " /proc/[0-9]*/limits`;
    // A process can fork between the search and the kill, so search until none is left.
    if (process.platform === "linux")
      this.add(`for round in 1 2 3 4 5; do
        found=$(${marked}); [ -n "$found" ] || break
        for file in $found; do file=\${file%/*}; kill -KILL "\${file##*/}"; done
      done`);
  }

  /** Runs this program when the session ends. */
  atEnd(...argv: string[]): void {
    this.start();
    this.add(argv.map(quote).join(" "));
  }

  removeAtEnd(folder: string): void {
    if (WINDOWS) this.folders.push(folder);
    else this.atEnd("rm", "-rf", folder);
  }

  /** Has the chores done now. */
  async finish(wait: boolean): Promise<void> {
    for (const folder of this.folders.splice(0)) await Bun.$`rm -rf ${folder}`.quiet().nothrow();
    const { shell } = this;
    this.shell = undefined;
    if (wait) shell?.ref();
    await shell?.stdin.end();
    if (wait) await shell?.exited;
  }

  private add(chore: string): void {
    if (this.shell?.exitCode !== null || this.shell.killed) return;
    void this.shell.stdin.write(`${chore}\n`);
    void this.shell.stdin.flush();
  }
}
