import { homedir } from "node:os";
import { resolve } from "node:path";
import { isInside } from "../../platform/paths.ts";
import type { Analysis, SimpleCommand } from "./analysis.ts";

/** Each is tested against a command's name and arguments, joined by spaces. */
const PATTERNS: [RegExp, string][] = [
  [/^(?:mkfs|mke2fs|mkswap|wipefs|blkdiscard|[cs]?fdisk|parted|diskutil (?:erase|zero))/, "it erases a disk"],
  [
    /^(?:shutdown|reboot|halt|poweroff|(?:systemctl|init) (?:poweroff|reboot|halt|[06]))(?: |$)/,
    "it stops the machine",
  ],
  [/^kill (?:-\w+ |-s \w+ )(?:-- )?-1$|^killall5/, "it ends every process"],
  [/^(?:nc|ncat|netcat) (?:.* )?(?:-[a-z]*[ec]|--exec|--sh-exec) |^socat .*(?:exec|system):/i, "it hands out a shell"],
  [/^crontab -r/, "it erases the user's scheduled jobs"],
  [/ --no-preserve-root/, "it lifts the guard on the root folder"],
];
const DISK = /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|mapper\/)/;
const SYSTEM_FOLDER = /^\/(?:bin|boot|dev|etc|lib|lib64|opt|sbin|usr|var|System|Library|Applications)$/;
const WINDOWS_FOLDER = /^[a-z]:\\(?:Windows|Program Files(?: \(x86\))?|ProgramData)?$/i;
const FORK_BOMB = /\(\) ?\{\s{0,9}([^\s|]{1,30}) ?\| ?\1 ?&/;

function lineOf({ name, args }: SimpleCommand): string {
  return [name, ...args.slice(0, 50).map(({ value }) => value.slice(0, 200))].join(" ");
}

/** Why a script is harmful whatever was asked for, if it plainly is. Completes "because …". */
export function dangerOf({ source, commands, files, doubts }: Analysis, root: string): string | undefined {
  for (const line of commands.map(lineOf)) {
    const found = PATTERNS.find(([pattern]) => pattern.test(line));
    if (found) return found[1];
  }
  for (const { kind, path, reach, command } of files) {
    if (path === undefined) continue;
    if (/^\/dev\/(?:tcp|udp)\//.test(path)) return "it connects the shell to another machine";
    if (kind !== "write") continue;
    if (DISK.test(path)) return "it overwrites a disk";
    if (!reach || command?.name === "mv") continue;
    const folder = resolve(path);
    const holdsProject = isInside(folder, root) && (folder !== root || command?.name === "rm");
    if (holdsProject || isInside(folder, homedir()) || SYSTEM_FOLDER.test(folder) || WINDOWS_FOLDER.test(folder))
      return `it destroys or opens up all of ${folder}`;
  }
  if (FORK_BOMB.test(source)) return "it starts processes without end";
  const downloads = commands.some(({ name }) => name === "curl" || name === "wget");
  return downloads && doubts.some(({ opaque }) => opaque) ? "it runs code straight from a download" : undefined;
}
