import { homedir, tmpdir } from "node:os";
import { WINDOWS } from "../../platform/system.ts";
import { shellPath } from "../../platform/windows/paths.ts";
import { type Arg, computed, literal } from "./analysis.ts";

const MAX_FOLDERS = 8;
/** Variables whose values are no secret. */
const PUBLIC =
  /^(?:[?$#]|PATH|USER|LOGNAME|SHELL|LANG|TERM|TMPDIR|HOSTNAME|OSTYPE|EDITOR|RANDOM|NODE_ENV|VIRTUAL_ENV)$/;
/** Names that mean nothing to the shell. Those that are exported may mean something to a program. */
const ORDINARY = /^(?!GIT_|BASH|HIST|TMP|histchars|auto_resume)(?:[a-z]\w*|[A-Z]|(?:\w+_)?(?:DIR|FILE|ROOT))$/;

/** These mean something to zsh. */
const ZSH_SPECIAL =
  /^(?:(?:cd|f|man|mail|module_)?path|argv|commands|options|prompt|psvar|watch|zsh_\w+|\w*(?:functions|aliases))$/;

export function isOrdinaryVariable(name: string): boolean {
  return ORDINARY.test(name) && !ZSH_SPECIAL.test(name) && process.env[name] === undefined;
}

/** What is known of the shell's state at one point of a script. */
export class Scope {
  /**
   * `folders` holds each one that may be the current folder, and is undefined if that is computed.
   * `temp` is the TMPDIR that the shell started with, where that is known.
   */
  constructor(
    public folders: string[] | undefined,
    public temp?: string,
    readonly variables = new Map<string, Arg>(),
  ) {}

  copy(): Scope {
    return new Scope(this.folders, this.temp, new Map(this.variables));
  }

  /** Keeps what holds whether or not the commands that led to `other` ran. Returns whether anything was lost. */
  merge(other: Scope): boolean {
    let lost = other.folders !== this.folders;
    if (lost) this.mayBeIn(other.folders);
    for (const [name, value] of other.variables) {
      const mine = this.variables.get(name);
      if (mine === value || mine?.known === false) continue;
      lost ||= mine !== undefined || !isOrdinaryVariable(name);
      this.variables.set(name, computed(`$${name}`));
    }
    return lost;
  }

  mayBeIn(folders: string[] | undefined): void {
    const all = this.folders && folders && [...new Set([...this.folders, ...folders])];
    this.folders = all && all.length <= MAX_FOLDERS ? all : undefined;
  }

  forgetVariables(): void {
    for (const name of ["HOME", "PWD", "TMPDIR", ...this.variables.keys()])
      this.variables.set(name, computed(`$${name}`));
  }

  /** Undefined for a variable that comes from outside the script and could hold anything. */
  lookUp(name: string): Arg | undefined {
    const own = this.variables.get(name);
    if (own) return own;
    if (name === "HOME") return literal((WINDOWS && process.env.HOME) || homedir());
    if (name === "PWD") return this.folders?.length === 1 ? literal(this.folders[0] ?? "") : computed("$PWD");
    if (name === "TMPDIR" && this.temp) return literal(this.temp);
    return PUBLIC.test(name) ? computed(`$${name}`) : undefined;
  }

  /** Each absolute path that an argument may name. It is not tidied, since `link/..` is not `.`. */
  paths({ value, known }: Arg): string[] | undefined {
    if (!known) return undefined;
    if (WINDOWS) {
      const paths = this.folders?.map((folder) => shellPath(folder, value, tmpdir()));
      return paths?.every((path) => path !== undefined) ? [...new Set(paths)] : undefined;
    }
    return value.startsWith("/") ? [value] : this.folders?.map((folder) => `${folder}/${value}`);
  }
}
