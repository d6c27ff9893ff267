import { expect, test } from "bun:test";
import { join } from "node:path";
import { generatedFiles } from "../../scripts/generate.ts";
import { App, eventually, needs, Scratch } from "../support/index.ts";

const root = join(import.meta.dir, "../..");
const script = (name) => join(root, "completions", name);

const CASES = [
  ["chanto --dangerously-", ["--dangerously-skip-permissions"]],
  ["chanto --output-format st", ["stream-json"]],
  ["chanto -m big tru", ["trust"]],
  ["chanto logs --ta", ["--tail"]],
];

async function outputOf(command) {
  await using scratch = new Scratch();
  const { stdout, stderr } = Bun.spawnSync(command, {
    cwd: scratch.project,
    env: {
      ...scratch.env,
      POWERSHELL_TELEMETRY_OPTOUT: "1",
      POWERSHELL_UPDATECHECK: "Off",
      DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
    },
  });
  expect(stderr.toString()).toBe("");
  return stdout
    .toString()
    .split(/\r?\n/)
    .filter(Boolean)
    .map((line) => line.split("\t")[0]);
}

test("the completion scripts and the manual's tables are current (else: bun run generate)", async () => {
  for (const [path, text] of Object.entries(await generatedFiles()))
    expect(await Bun.file(join(root, path)).text()).toBe(text);
});

test("--completions prints the script", async () => {
  await using app = new App();
  const { code, stdout } = await app.run(["--completions", "fish"]);
  expect([code, stdout]).toEqual([0, (await generatedFiles())["completions/chanto.fish"]]);
});

needs("bash")("bash completes flags, values and commands", async () => {
  const complete = `source "$0"; COMP_WORDS=($1); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _chanto; printf '%s\\n' "\${COMPREPLY[@]}"`;
  for (const [line, offered] of [...CASES, ["chanto --mode = pl", ["plan"]]])
    expect(await outputOf(["bash", "-c", complete, script("chanto.bash"), line])).toEqual(offered);
});

needs("fish")("fish completes flags, values and commands", async () => {
  for (const [line, offered] of CASES)
    expect(
      await outputOf([
        "fish",
        "--no-config",
        "-c",
        "source $argv[1]; function chanto; end; complete -C $argv[2]",
        script("chanto.fish"),
        line,
      ]),
    ).toEqual(offered);
});

needs("pwsh")(
  "PowerShell completes flags, values and commands",
  async () => {
    const each = CASES.map(([line]) => `(TabExpansion2 '${line}' ${line.length}).CompletionMatches.CompletionText`);
    const offered = await outputOf([
      "pwsh",
      "-NoProfile",
      "-Command",
      `. '${script("chanto.ps1")}'; ${each.join("; ")}`,
    ]);
    expect(offered).toEqual(CASES.flatMap(([, words]) => words));
  },
  30_000,
);

needs("zsh")(
  "zsh completes flags, values and commands",
  async () => {
    const setup = `fpath=('${join(root, "completions")}' $fpath); autoload -U compinit; compinit -u -D; chanto() { print -r -- "ran: $*" }; PS1='ready> '`;
    await using scratch = new Scratch({ homeFiles: { ".zshrc": setup } });
    let screen = "";
    await using terminal = new Bun.Terminal({
      data: (_, bytes) => {
        screen += Buffer.from(bytes);
      },
    });
    const zsh = Bun.spawn(["zsh", "--no-global-rcs", "-i"], { cwd: scratch.project, env: scratch.env, terminal });
    try {
      for (const [line, [word]] of CASES) {
        await eventually(
          () => screen.includes("ready> "),
          () => screen,
        );
        screen = "";
        terminal.write(`${line}\t\n`);
        const [, ran] = await eventually(
          () => /ran: (.*)\r\n/.exec(screen),
          () => screen,
        );
        expect(ran).toBe([...line.split(" ").slice(1, -1), word].join(" "));
      }
    } finally {
      zsh.kill("SIGKILL");
    }
  },
  30_000,
);
