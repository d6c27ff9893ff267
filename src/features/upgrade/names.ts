/** What the files of a release are called. The release script writes these names, and `upgrade` reads them. */

export const CHECKSUMS = "SHA256SUMS";
export const ARCHIVE_SUFFIX = ".tar.gz";

/** This machine's target, such as "linux-x64-musl". */
export function targetName(musl: boolean): string {
  return `${process.platform === "win32" ? "windows" : process.platform}-${process.arch}${musl ? "-musl" : ""}`;
}

/** The one folder in an archive, which is named after it. */
export function releaseName(version: string, target: string): string {
  return `chanto-${version}-${target}`;
}

export function executableName(target: string): string {
  return target.startsWith("windows") ? "chanto.exe" : "chanto";
}
