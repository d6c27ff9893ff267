import { type Arg, literal } from "./analysis.ts";
import type { Names, Options } from "./options.ts";

/** How a program treats its command line. */
export interface Program {
  /** "text" operands are not files. "copy" reads each and writes the last. */
  operands: "text" | "list" | "read" | "write" | "copy";
  /** Options that take a value. Those under `reads`, `writes` and `script` do too. */
  values?: Names;
  reads?: Names;
  writes?: Names;
  /** Options that make it run or change something. */
  voids?: Names;
  /** Its first operand is a pattern or a script, unless one of these options gives that. */
  script?: Names;
  /** Options with which it goes through folders. "" if it always does. */
  recursive?: Names;
  /** It is read-only only if this holds. */
  when?(line: Options): boolean;
}

function each(names: string, program: Program): [string, Program][] {
  return names.split(" ").map((name) => [name, program]);
}

const never = (): boolean => false;
const oneOperand = ({ operands }: Options): boolean => operands.length < 2;

export function scriptsOf(line: Options, { script }: Program): Arg[] {
  return line.has(script) ? line.values(script) : [line.operands[0] ?? literal("")];
}

/** The programs that need no more than a row. The rest are in search.ts, git.ts and behaviour.ts. */
export const PROGRAMS = new Map<string, Program>([
  ...each("pwd whoami id groups uname arch nproc uptime free tty locale getconf sw_vers", { operands: "text" }),
  ...each("seq expr sleep tr which type whereis cal", { operands: "text" }),
  ["date", { operands: "text", values: "-d --date -r -v", voids: "-s --set -f --file", when: printsDate }],
  ["hostname", { operands: "text", voids: "-F --file -b --boot", when: ({ operands }) => operands.length === 0 }],

  ...each("ls df realpath readlink", { operands: "list" }),
  ["stat", { operands: "list", values: "-c --format --printf" }],
  ["du", { operands: "list", reads: "--files0-from -X" }],
  ["wc", { operands: "list", reads: "--files0-from" }],
  ["tree", { operands: "list", voids: "-o -R --fromfile --fromtabfile --hintro --houtro --infofile" }],
  ["file", { operands: "list", reads: "-f --files-from -m --magic-file", voids: "-C --compile -z -Z --uncompress" }],

  ...each("cat tac nl rev od cmp comm paste join fold fmt expand unexpand column zcat", { operands: "read" }),
  // `@file` makes it take its arguments from that file, and print them in its errors.
  ["strings", { operands: "read", when: ({ operands }) => !operands.some(({ value }) => value.startsWith("@")) }],
  ...each("md5 md5sum shasum sha1sum sha256sum sha512sum cksum", { operands: "read" }),
  ...each("head tail", { operands: "read", values: "-n -c" }),
  ["cut", { operands: "read", values: "-d -f -c -b" }],
  ["hexdump", { operands: "read", reads: "-f" }],
  ["diff", { operands: "read", reads: "--from-file --to-file -X", voids: "-l --paginate", recursive: "" }],
  ["base64", { operands: "read", reads: "-i", writes: "-o --output" }],
  ["uniq", { operands: "read", values: "-f -s -w", when: oneOperand }],
  ["xxd", { operands: "read", values: "-l -s -c -g", when: oneOperand }],
  [
    "sort",
    {
      operands: "read",
      values: "-k -t -S",
      reads: "--files0-from --random-source",
      writes: "-o --output -T --temporary-directory",
      voids: "--compress-program",
    },
  ],
  [
    "jq",
    {
      operands: "read",
      script: "-f --from-file",
      reads: "-f --from-file",
      voids: "-L --library-path --run-tests",
      when: filtersOnly,
    },
  ],

  ...each("mkdir rmdir tee unlink mkfifo", { operands: "write", values: "-m", when: never }),
  ...each("rm shred trash", { operands: "write", recursive: "-r -R --recursive", when: never }),
  ...each("chmod chown chgrp", { operands: "write", recursive: "-R --recursive", when: never }),
  ...each("gzip gunzip bzip2 xz zstd ed ex vi vim nano", { operands: "write", when: never }),
  ["touch", { operands: "write", values: "-d -t -r", when: never }],
  ["truncate", { operands: "write", values: "-s", when: never }],
  ...each("cp mv ln install", {
    operands: "copy",
    values: "-m -o -g -S",
    writes: "-t --target-directory",
    recursive: "",
    when: never,
  }),
  ...each("rsync scp ditto", { operands: "copy", values: "-e --exclude --include", recursive: "", when: never }),
  [
    "curl",
    {
      operands: "text",
      values: "-H -X -d -F -T -u -A -K -b -e -w -m",
      writes: "-o --output --output-dir -D --dump-header -c --cookie-jar --trace --trace-ascii --stderr",
      when: never,
    },
  ],
  [
    "wget",
    {
      operands: "text",
      writes: "-O --output-document -o --output-file -a --append-output -P --directory-prefix",
      when: never,
    },
  ],
  [
    "patch",
    { operands: "write", values: "-p", reads: "-i --input", writes: "-o --output -d --directory", when: never },
  ],
  ["unzip", { operands: "read", writes: "-d", when: (line) => line.has("-l") && line.hasOnly("-l -q") }],
]);

/** A jq filter can load other files, and print the environment. */
function filtersOnly(line: Options): boolean {
  return (
    !line.has("-f --from-file") &&
    !line.operands.some(({ value }) => /\b(?:import|include)\s*"|(?<![.\w/])(?:env|ENV)\b/.test(value))
  );
}

function printsDate({ operands }: Options): boolean {
  return operands.every(({ value }) => value.startsWith("+"));
}

/** Whole command lines, less the program, that only report something. */
export const REPORTS = new Map<string, RegExp>([
  ...`node bun deno python python3 ruby perl php java javac gcc g++ clang cc make cmake npm pip pip3 uv docker tsc
    bash zsh curl psql sqlite3`
    .split(/\s+/)
    .map((name) => [name, /^--version$/] as const),
  ...["node", "bun", "ruby", "php"].map((name) => [name, /^(?:--version|-v)$/] as const),
  ...["python", "python3"].map((name) => [name, /^(?:--version|-V)$/] as const),
  ...["pip", "pip3"].map((name) => [name, /^(?:--version|list|freeze|show(?: \w[\w.-]*)+)$/] as const),
  ...["exit", "break", "continue"].map((name) => [name, /^\d*$/] as const),
  ["java", /^--?version$/],
  ["go", /^(?:version|env(?: GO[A-Z]+)+)$/],
  ["npm", /^(?:--version|-v|(?:ls|list)(?: (?:--depth=\d+|--all|--json|[@\w][\w@/.-]*))*)$/],
  ["command", /^-[vV](?: [\w.+-]+)+$/],
  ["set", /^(?:[-+][eux]{0,3}(?:[eux]|o pipefail) ?){1,4}$/],
  ["printenv", /^(?:PATH|HOME|SHELL|USER|LANG|TERM|PWD)$/],
  ["ss", /^(?:-[altunpx46]+ ?)*$/],
  ["lsof", /^(?:-[nPt]+ )*-[nPt]*i ?(?:tcp|TCP)?(?::\d+)?(?: -[nPt]+| -sTCP:LISTEN)*$/],
  // With other options, ps shows the variables of any process.
  ["ps", /^(?:a[ux]+w*|-ef|-[eA]|-p \d+)?$/],
  ["pgrep", /^(?:-[afl]+ )*[\w.][\w. -]*$/],
]);

/** Programs that run code given on their command line. */
export const INTERPRETERS = /^(?:python[\d.]*|node|bun|deno|ruby|perl|php|lua|Rscript|osascript|[gmn]?awk|sed|tsx)$/;
