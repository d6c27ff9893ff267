import { win32 } from "node:path";

// Nothing here looks at the disk, so all of it runs on any system.

const DRIVE = /^([a-z]):(?:[\\/]|$)/i;
const SHARE = /^[\\/]{2}([^\\/]+)/;
/** Git Bash's name for a drive: `/c`. */
const MOUNTED_DRIVE = /^\/([a-z])(?:\/|$)/i;
const MOUNTED_TEMP = /^\/tmp(?=\/|$)/;

/** Reads Git Bash's `/c/x` and `/tmp/x`, and the long forms `\\?\C:\x` and `\\?\UNC\host\x`, as ordinary paths. */
export function toNative(path: string, temp: string): string {
  return path
    .replace(/^[\\/]{2}[?.][\\/](?=[a-z]:[\\/])/i, "")
    .replace(/^[\\/]{2}[?.][\\/]UNC[\\/]/i, "\\\\")
    .replace(MOUNTED_DRIVE, (_, drive: string) => `${drive.toUpperCase()}:\\`)
    .replace(MOUNTED_TEMP, () => temp);
}

/** An absolute path as rules spell it: `C:\x` is `/c/x`, and `\\host\share` is `/UNC/host/share`. */
export function toPortable(path: string): string {
  return path
    .replace(SHARE, "/UNC/$1")
    .replace(DRIVE, (_, drive: string) => `/${drive.toLowerCase()}/`)
    .replaceAll("\\", "/")
    .replace(/(?<=.)\/$/, "");
}

/** Undefined for a path that is on no one drive, such as `/`, or is on a share. */
export function fromPortable(path: string): string | undefined {
  return MOUNTED_DRIVE.test(path) ? win32.resolve(toNative(path, "")) : undefined;
}

/** A glob with forward slashes. A backslash still escapes a bracket. */
export function withSlashes(glob: string): string {
  return glob.replace(/\\(?![[\]{}!])/g, "/");
}

/** A rule's path, in which `C:\x` means `//c/x`. */
export function portableRule(spec: string): string {
  return DRIVE.test(spec) || spec.startsWith("\\\\") ? `/${toPortable(spec)}` : withSlashes(spec);
}

/** For comparing. Only ASCII is folded: JavaScript would equate letters that NTFS keeps apart, such as the Kelvin sign and k. */
export function folded(path: string): string {
  return path.replace(/[A-Z/]+/g, (run) => run.toLowerCase().replaceAll("/", "\\"));
}

/** The file that most programs would open: they drop a name's final dots and spaces, and `:stream` is part of its file. */
export function withPlainNames(path: string): string {
  const { root } = win32.parse(path);
  const plain = (name: string): string => name.replace(/:.*/s, "").replace(/(?<![. ])[. ]+$/, "");
  return win32.join(root, ...path.slice(root.length).split("\\").map(plain));
}

/**
 * Whether a path leads to a device, or to another machine than `known` is on. Merely looking at such a path signs
 * in to that machine with the user's password hash.
 */
export function isRemote(path: string, known: string): boolean {
  const host = SHARE.exec(path)?.[1];
  return host !== undefined && folded(host) !== folded(SHARE.exec(known)?.[1] ?? "");
}

/** Whether each program takes an absolute path for the same ordinary file. */
export function hasPlainNames(path: string): boolean {
  return (
    withPlainNames(path) === path &&
    !/\\(?:con|conin\$|conout\$|prn|aux|nul|com[1-9]|lpt[1-9])(?:\.[^\\]*)?$/i.test(path)
  );
}

/** Whether a word names the same file from any folder of its drive, or could: `/x`, `\x`, `C:\x`, `C:x`. */
export function isRooted(word: string): boolean {
  return /^(?:[\\/]|[a-z]:)/i.test(word);
}

/** The absolute path that a word in a Git Bash command names. Undefined if that cannot be told, or must not be looked at. */
export function shellPath(folder: string, word: string, temp: string): string | undefined {
  const path = toNative(word, temp);
  // `/etc` is in Git's own folder for one program and on the current drive for another.
  if (isRooted(path) && !/^(?:[a-z]:[\\/]|[\\/]{2}[^\\/])/i.test(path)) return undefined;
  if (isRemote(path, folder) || /[\\/][a-z]:/i.test(path)) return undefined;
  const absolute = win32.resolve(folder, path);
  // Git Bash's own tools keep a final dot or space, and other programs drop it.
  return /[. ](?:\\|$)/.test(absolute) ? undefined : absolute;
}
