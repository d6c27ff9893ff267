import { expect } from "bun:test";
import { analyze } from "../../src/permissions/shell/analyze.ts";
import { effectsOf } from "../../src/permissions/shell/effects.ts";
import { quote } from "../../src/workspace/shell/quote.ts";
import { needs, Random, Scratch, writeFiles } from "../support/index.ts";

const SCRIPTS = 600;
const STAND_INS = ["alpha", "beta", "gamma", "delta"];
const STRAY = [
  "'",
  '"',
  "\\",
  "`",
  "$",
  "$(",
  ")",
  "(",
  "{",
  "}",
  "#",
  ";",
  "&",
  "|",
  "\n",
  " ",
  "\\\n",
  "<",
  "!",
  "]",
];

/** Composes shell source out of chains, quoting, wrappers and substitutions. */
class Composer {
  constructor(private readonly random: Random) {}

  script(): string {
    // Some forms always ask, and would drown out the rest if every script could hold them.
    const wanted = this.random.chance(0.8)
      ? /^(?![\s\S]*(?:\$\(echo|\$v|\$\(\(|bin\/..\*|:\+'|v='a\[|\/#\/|\{a,|\[a\$))/
      : /^/;
    let script: string;
    do script = this.command(this.random.int(1, 3));
    while (!wanted.test(script));
    // A stray character is where two parsers are most likely to part ways.
    while (this.random.chance(0.35)) {
      const at = this.random.int(0, script.length);
      script = script.slice(0, at) + this.random.pick(STRAY) + script.slice(at + this.random.int(0, 1));
    }
    return script;
  }

  private program(): string {
    if (this.random.chance(0.4)) return this.random.pick(["echo", "true", "printf %s", ":"]);
    const name = this.random.pick(STAND_INS);
    const [head, tail] = [name.slice(0, 2), name.slice(2)];
    return this.random.pick([
      name,
      name,
      `\\${name}`,
      `"${name}"`,
      `${head}''${tail}`,
      `${head}\\\n${tail}`,
      `$'\\x${name.charCodeAt(0).toString(16)}'${name.slice(1)}`,
      `{${name},x}`,
      `{,${name}}`,
      `../bin/${name}`,
      `../bin/${head}*`,
      `A=1 ${name}`,
      `$(echo ${name})`,
      `v=${name}; $v`,
      `v=echo; true && v=${name}; $v`,
    ]);
  }

  private word(depth: number): string {
    if (depth <= 0 || this.random.chance(0.4))
      return this.random.pick([
        "x",
        "'a; beta'",
        '"a && gamma"',
        "a\\;delta",
        "a#b",
        "'$(alpha)'",
        '"\\$(beta)"',
        "$'\\''",
        "*",
      ]);
    const inner = this.command(depth - 1);
    const ticks = `\`${inner.replace(/[\\`]/g, "\\$&")}\``;
    return this.random.pick([
      `$( ${inner} )`,
      `"$( ${inner} )"`,
      ticks,
      `"a${ticks}"`,
      `<( ${inner} )`,
      `\${HOME:+$( ${inner} )}`,
      `"\${HOME:+'$( ${inner} )'}"`,
      `\${HOME/#/${ticks}}`,
      `$(( $( ${inner} ) + 1 ))`,
      `{a,$( ${inner} )}`,
      `[a$( ${inner} )]`,
      `<<< "$( ${inner} )"`,
      `$"a$( ${inner} )"`,
      quote(inner),
    ]);
  }

  private command(depth: number): string {
    const simple = (): string => [this.program(), ...this.random.list(2, () => this.word(depth))].join(" ");
    if (depth <= 0) return simple();
    const inner = (): string => this.command(depth - 1);
    const wrappers = [
      "env",
      "env B=2",
      "command",
      "nice -n 1",
      "timeout 9",
      "nohup",
      "time",
      "!",
      "echo x | xargs",
      "stdbuf -o0",
    ];
    return this.random.pick<() => string>([
      simple,
      simple,
      simple,
      () => `${inner()}${this.random.pick([" && ", " || ", "; ", " | ", "\n", " & ", " |& ", " # c\n"])}${inner()}`,
      () => `${this.random.pick(wrappers)} ${simple()}`,
      () => `${this.random.pick(["bash -c", "sh -c", "eval"])} ${quote(inner())}`,
      () => `( ${inner()} )`,
      () => `{ ${inner()}\n}`,
      () => `if ${inner()}\nthen ${inner()}\nelse ${inner()}\nfi`,
      () => `for v in a ${this.word(depth)}; do ${inner()}\ndone`,
      () => `case ${this.word(depth)} in a|${this.word(depth)}) ;; *) ${inner()}\n;; esac`,
      () => `[[ ${this.word(depth)} == ${this.word(depth)} ]]`,
      () => `v=${this.word(depth)}`,
      () => `( cat <<${this.random.pick(["E", "'E'", "-E", "\\E"])}\n${this.word(depth)}\nE\n)`,
      () => `echo "$(cat <<'E'\n${this.word(depth)}\nE\n)"`,
      () => `find . -maxdepth 0 -exec ${this.program()} {} \\;`,
      () =>
        `v='a[$(${this.random.pick(STAND_INS)})]'; ${this.random.pick(["echo $((v))", "[[ v -eq 0 ]]", 'test -v "$v"'])}`,
    ])();
  }
}

/** Runs each script with no network and only the scratch folder writable. Returns the stand-ins that each one ran. */
async function programsRun(scratch: Scratch, shell: string, scripts: string[]): Promise<Set<string>[]> {
  const recorder = `#!/bin/sh\necho "$SEED \${0##*/}" >> ${scratch.root}/ran\n`;
  writeFiles(scratch.bin, Object.fromEntries(STAND_INS.map((name) => [name, recorder])));
  writeFiles(scratch.root, {
    ran: "",
    ...Object.fromEntries(scripts.map((script, seed) => [`scripts/${seed}`, script])),
  });
  // The pipe stays open until whatever a script left in the background has ended.
  const loop = `for SEED in $(seq 0 ${scripts.length - 1}); do export SEED; timeout 5 ${shell} -c "$(<../scripts/$SEED)"; done 2>&1 | wc -c`;
  const jail = [
    "--unshare-all",
    "--die-with-parent",
    "--new-session",
    "--ro-bind",
    "/",
    "/",
    "--dev",
    "/dev",
    "--proc",
    "/proc",
  ];
  const child = Bun.spawn(["bwrap", ...jail, "--bind", scratch.root, scratch.root, "bash", "-c", loop], {
    cwd: scratch.project,
    env: { ...scratch.env, TMPPREFIX: `${scratch.root}/tmp/zsh` },
    stdin: "ignore",
  });
  expect(await child.exited).toBe(0);
  const ran = scripts.map(() => new Set<string>());
  for (const [, seed, name] of scratch.read("../ran").matchAll(/^(\d+) (\w+)$/gm))
    ran[Number(seed)]?.add(name as string);
  return ran;
}

const SHELLS = {
  bash: "bash --norc -O extglob",
  zsh: "zsh -f -o no_nomatch -o no_equals -o no_bare_glob_qual -o no_multios -o sh_word_split",
};

for (const [name, shell] of Object.entries(SHELLS)) {
  needs("bwrap", name)(
    `${name} runs no program that the analysis missed without asking`,
    async () => {
      const scripts = Array.from({ length: SCRIPTS }, (_, seed) => new Composer(new Random(seed + 1)).script());
      await using scratch = new Scratch({ files: { file: "" } });
      const ran = await programsRun(scratch, shell, scripts);
      const missed: string[] = [];
      let foreseen = 0;
      for (const [seed, script] of scripts.entries()) {
        const programs = [...(ran[seed] ?? [])];
        if (programs.length === 0) continue;
        const { commands, doubts } = analyze(script, scratch.project);
        const found = new Set(commands.map((command) => command.name));
        const unseen = programs.some((program) => !found.has(program));
        // These ask whatever the mode, if there is a deny rule that they could get around.
        const asks = doubts.some(({ opaque }) => opaque);
        if ((unseen && !asks) || effectsOf(script).readOnly) missed.push(`seed ${seed + 1} ran ${programs}: ${script}`);
        if (!asks) foreseen++;
      }
      expect(missed).toEqual([]);
      // Asking about everything would pass too.
      expect(foreseen).toBeGreaterThan(SCRIPTS / 5);
    },
    SCRIPTS * 200,
  );
}
