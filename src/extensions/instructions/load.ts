import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Config } from "../../config/config.ts";
import { canonicalPath } from "../../platform/disk.ts";
import { readText, reasonOf } from "../../platform/input.ts";
import { isElsewhere, isInside, resolvePath, withTilde } from "../../platform/paths.ts";
import { Failure } from "../../protocol/problem.ts";
import { type Document, listField, parseDocument } from "../frontmatter.ts";
import type { Candidate } from "./places.ts";

export interface Instructions extends Candidate {
  text: string;
  /** When given, it loads only once a matching file is touched. */
  globs?: string[];
}

const MAX_FILE_BYTES = 512 * 1024;
const MAX_IMPORT_HOPS = 4;
const CODE = /^ *(```|~~~)[\s\S]*?^ *\1|`[^`\n]*`/gm;
const IMPORT = /(?<!\S)@((?:\\ |\S)+)/g;

/** Reads instruction files and what they import, each file and each text once. */
export class InstructionReader {
  private readonly seen = new Set<string>();

  constructor(
    private readonly config: Config,
    private readonly hides: (path: string) => boolean,
    private readonly warn: (message: string) => void,
  ) {}

  async read(candidates: Candidate[], hops = 0): Promise<Instructions[]> {
    const all: Instructions[] = [];
    for (const candidate of candidates) {
      try {
        all.push(...(await this.readOne(candidate, hops)));
      } catch (error) {
        this.warn(`Skipped ${withTilde(candidate.path)}: ${reasonOf(error)}.`);
      }
    }
    return all;
  }

  private async readOne(candidate: Candidate, hops: number): Promise<Instructions[]> {
    if (hops > 0 && isElsewhere(candidate.path, candidate.base)) throw new Failure("it is on another machine");
    const stat = existsSync(candidate.path) ? statSync(candidate.path) : undefined;
    // A word after an @ may happen to name a folder.
    if (!stat || stat.isDirectory()) return [];
    const real = canonicalPath(candidate.path);
    if (this.seen.has(real)) return [];
    if (candidate.owner === "project" && !this.config.trusted && !this.staysHome(candidate, real)) {
      throw new Failure("it is outside the project, and this folder is not trusted (see --trust)");
    }
    // The user's own files live in folders that are closed to the model, so only what they import is checked.
    if ((candidate.owner === "project" || hops > 0) && this.hides(real)) throw new Failure("it may not be read");
    if (stat.size > MAX_FILE_BYTES) throw new Failure(`it is over ${MAX_FILE_BYTES / 1024} KB; split or shorten it`);
    this.seen.add(real);

    const { fields, body } = parseDocument(readText(real, MAX_FILE_BYTES));
    if (!body || this.seen.has(body)) return [];
    this.seen.add(body);
    const globs = globsOf(fields);
    const imports = hops < MAX_IMPORT_HOPS ? importsOf(body, dirname(real)) : [];
    const imported = await this.read(
      imports.map((path) => ({ ...candidate, path })),
      hops + 1,
    );
    return [{ ...candidate, text: body }, ...imported].map((one) => ({ ...one, globs }));
  }

  private staysHome({ base }: Candidate, real: string): boolean {
    return isInside(this.config.root, real) || isInside(base, real);
  }
}

function globsOf(fields: Document["fields"]): string[] | undefined {
  const globs = listField(fields.paths ?? fields.globs);
  if (fields.alwaysapply === true) return undefined;
  return globs.length > 0 || fields.alwaysapply === false ? globs : undefined;
}

export function importsOf(text: string, folder: string): string[] {
  return [...text.replace(CODE, "").matchAll(IMPORT)].map(([, written = ""]) => {
    const path = resolvePath(folder, written.replaceAll("\\ ", " "));
    return existsSync(path) ? path : path.replace(/(?<![.,;:!?)])[.,;:!?)]+$/, "");
  });
}
