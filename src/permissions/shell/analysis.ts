import type { Reach } from "../situation.ts";

/** One argument, as a program would receive it. */
export interface Arg {
  /** Where it is not `known`, the text that computes it. */
  value: string;
  known: boolean;
  /** The shell found this name by matching a pattern. */
  matched?: boolean;
  /** It stands for files found below these folders, as `{}` does for `find -exec`. */
  found?: Found;
}

export interface Found {
  folders: Arg[];
  reach: Reach;
}

export function literal(value: string): Arg {
  return { value, known: true };
}

export function computed(text: string): Arg {
  return { value: text, known: false };
}

/** What a program does with one of its arguments. */
export interface Use {
  /** "list" sees names and sizes only. "mention" is a word that may or may not be a file to read. */
  kind: "list" | "read" | "write" | "mention";
  arg: Arg;
  /** It goes through the folder's files. */
  reach?: Reach;
  /** It applies only if the path's parent is a folder, as with `cp file folder`. */
  into?: boolean;
  /** It does not apply if one of these exists. */
  unless?: Arg[];
  /** It applies only if all of these exist. */
  provided?: Arg[];
}

/** What running one program amounts to. */
export interface Behaviour {
  readOnly: boolean;
  uses: Use[];
  /** No argument can make it do more, so a computed one is harmless. */
  inert?: boolean;
  /** No option makes it run or write anything, so it may be given the names that another program found. */
  plain?: boolean;
  /** It prints nothing but these files' names. */
  prints?: Found;
  /** It prints some of its input's lines, unchanged. */
  filters?: boolean;
  /** Commands that it runs in turn. */
  runs?: Arg[][];
  /** It works in this folder. */
  folder?: Arg;
  /** It unpacks an archive or applies a patch, so what it writes cannot be told. */
  unpacks?: boolean;
  /** It runs code that the command line does not show. */
  opaque?: boolean;
}

export interface SimpleCommand {
  /** The program's name, without its folder. */
  name: string;
  args: Arg[];
  /** As written, less harmless wrappers and variables. This is what allow rules match. */
  text: string;
  /** As written, wrappers and all. */
  fullText: string;
  readOnly: boolean;
  /** An argument is computed in a way that could change what it does. */
  computed: boolean;
  /** Its path or its variables could make it something other than the program of that name. */
  altered: boolean;
  /** A wrapper, or a guess at what another program starts: only deny and ask rules apply to it. */
  shadow: boolean;
  unpacks: boolean;
  /** Where it may run. Undefined if that is computed. */
  folders?: string[];
}

export interface FileUse extends Omit<Use, "arg" | "unless" | "provided"> {
  /** Absolute, and not tidied. Undefined if it is computed. */
  path?: string;
  matched?: boolean;
  /** The command whose argument it is. A redirect has none. */
  command?: SimpleCommand;
}

/** Something that keeps a script from being understood. */
export interface Doubt {
  /** Completes "because …". */
  reason: string;
  /** It may run a program that is not among the commands. */
  opaque: boolean;
}

export interface Analysis {
  source: string;
  commands: SimpleCommand[];
  files: FileUse[];
  doubts: Doubt[];
}

export function changesNothing({ commands, files, doubts }: Analysis): boolean {
  return (
    doubts.length === 0 &&
    commands.every(({ shadow, readOnly }) => shadow || readOnly) &&
    files.every(({ kind }) => kind !== "write")
  );
}
