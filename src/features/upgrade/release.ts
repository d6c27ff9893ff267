import { Failure } from "../../protocol/problem.ts";
import { ARCHIVE_SUFFIX, CHECKSUMS, executableName, releaseName } from "./names.ts";
import type { Source } from "./source.ts";

export interface Release {
  version: string;
  target: string;
  checksum: string;
}

const MAX_CHECKSUMS_BYTES = 2 ** 20;
const MAX_ARCHIVE_BYTES = 512 * 2 ** 20;

/** A line as `sha256sum` writes it, in text or binary mode. */
const LINE = /^([\da-f]{64})\s+\*?(?:\.\/)?(\S+)$/i;
const VERSION = /^\d+\.\d+\.\d+(?:-[\w.-]+)?$/;

export async function newestRelease(source: Source, target: string): Promise<Release> {
  const [before = "", after = ""] = (releaseName("*", target) + ARCHIVE_SUFFIX).split("*");
  const lines = (await source.read(CHECKSUMS, MAX_CHECKSUMS_BYTES)).toString().split("\n");
  const releases = lines.flatMap((line): Release[] => {
    const [, checksum = "", name = ""] = LINE.exec(line.trim()) ?? [];
    const version = name.slice(before.length, -after.length);
    const isOurs = name === before + version + after && VERSION.test(version);
    return isOurs ? [{ version, target, checksum: checksum.toLowerCase() }] : [];
  });
  const newest = releases.sort((a, b) => Bun.semver.order(a.version, b.version)).at(-1);
  if (newest) return newest;
  throw new Failure(`${CHECKSUMS} at ${source.label} lists no release for ${target}.`, {
    fix: `It needs a line for ${before}<version>${after}.`,
  });
}

/** Nothing in the archive is looked at until its checksum holds, and nothing but the executable is taken from it. */
export async function executableOf({ version, target, checksum }: Release, source: Source): Promise<Blob> {
  const name = releaseName(version, target) + ARCHIVE_SUFFIX;
  const archive = await source.read(name, MAX_ARCHIVE_BYTES);
  if (Bun.SHA256.hash(archive, "hex") !== checksum) {
    throw new Failure(`${name} does not match its checksum, so nothing was changed.`, {
      fix: `Try again. If it still differs, the release at ${source.label} is damaged or was altered.`,
    });
  }
  const inside = `${releaseName(version, target)}/${executableName(target)}`;
  const files = await new Bun.Archive(archive).files(inside).catch(() => undefined);
  const executable = files?.get(inside);
  if (!executable) throw new Failure(`${name} holds no ${inside}, so nothing was changed.`);
  return executable;
}
