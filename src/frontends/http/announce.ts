import { fstatSync } from "node:fs";
import { isatty } from "node:tty";
import { openLink } from "../../platform/browser.ts";
import { withTilde } from "../../platform/paths.ts";
import { writeErr } from "../../platform/stdio.ts";
import { toProblem } from "../../protocol/problem.ts";
import type { Advert } from "../../protocol/server.ts";

const [STDIN, STDOUT, STDERR] = [0, 1, 2];

/** The line that leads to the page. A log file, such as nohup.out, may lie where the model's commands can read it. */
export function invitation(link: string, { door }: Advert): string {
  // A pipe typed at a terminal, as in `| tee log`. With no terminal, its reader is a program that needs the link.
  const piped = !isatty(STDOUT) && (isatty(STDIN) || isatty(STDERR));
  if (!piped && !fstatSync(STDOUT).isFile()) return `Open ${link}\n`;
  if (isatty(STDERR)) writeErr(`Open ${link}\n`);
  const way = door ? `Open ${withTilde(door)} in a browser.` : "The page will ask for the token.";
  return `${way} The token is left out here, since this output may be kept in a file.\n`;
}

/** Opens the file that leads to the page, and not its link: every user of the machine can read a command line. */
export function openPage({ door }: Advert): void {
  if (!door || !isatty(STDOUT) || !hasBrowser()) return;
  try {
    openLink(Bun.pathToFileURL(door).href);
  } catch (error) {
    writeErr(`Warning: Cannot open a browser: ${toProblem(error).message}\n`);
  }
}

/** Over SSH, `$BROWSER` is usually an editor's way to another machine, which has no such file. */
function hasBrowser(): boolean {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION } = process.env;
  return !SSH_CONNECTION && (process.platform !== "linux" || Boolean(BROWSER || DISPLAY || WAYLAND_DISPLAY));
}
