import { existsSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import type { Config } from "../../config/config.ts";
import { inVirtualEnv } from "../../platform/programs.ts";
import { quote } from "../../workspace/shell/quote.ts";

export type Stage = "format" | "lint";

interface KnownTool {
  glob: string;
  /** One of these in the project's top folder shows that it uses the tool. */
  markers: string[];
  program: string;
  args: string;
}

const SCRIPTS = "js,jsx,mjs,cjs,ts,tsx,mts,cts";
const BIOME = { glob: `*.{${SCRIPTS},json,jsonc,css}`, markers: ["biome.json", "biome.jsonc"], program: "biome" };
const RUFF = { glob: "*.{py,pyi}", markers: ["ruff.toml", ".ruff.toml", ".ruff_cache"], program: "ruff" };

const KNOWN_TOOLS: Record<Stage, KnownTool[]> = {
  format: [
    { ...BIOME, args: "format --write --no-errors-on-unmatched" },
    {
      glob: `*.{${SCRIPTS},json,css,scss,html,vue,md,yml,yaml}`,
      markers: [
        ...["", ".json", ".yml", ".yaml", ".js", ".cjs", ".mjs"].map((ending) => `.prettierrc${ending}`),
        ...["js", "cjs", "mjs"].map((ending) => `prettier.config.${ending}`),
      ],
      program: "prettier",
      args: "--write",
    },
    { ...RUFF, args: "format --force-exclude" },
    { glob: "*.go", markers: ["go.mod"], program: "gofmt", args: "-w" },
    { glob: "*.{c,h,cc,cpp,hpp}", markers: [".clang-format"], program: "clang-format", args: "-i" },
  ],
  lint: [
    { ...BIOME, args: "lint --no-errors-on-unmatched" },
    {
      glob: `*.{${SCRIPTS}}`,
      markers: ["js", "cjs", "mjs", "ts"].map((ending) => `eslint.config.${ending}`),
      program: "eslint",
      args: "--no-warn-ignored",
    },
    { ...RUFF, args: "check --no-fix --force-exclude" },
  ],
};

function matches(glob: string, file: string): boolean {
  return picomatch.isMatch(file, glob.includes("/") ? glob : `**/${glob}`, { dot: true });
}

/** The commands for a file, which is given relative to the project. An empty one turns `auto` off for its glob. */
export function commandsFor(stage: Stage, file: string, { settings, root, trusted }: Config): string[] {
  const { auto, commands } = settings[stage];
  const own = Object.entries(commands).filter(([glob]) => matches(glob, file));
  // What `auto` finds is the project's own code.
  if (own.length > 0 || !auto || !trusted) return own.map(([, command]) => command).filter(Boolean);

  for (const { glob, markers, program, args } of KNOWN_TOOLS[stage]) {
    if (!matches(glob, file) || !markers.some((marker) => existsSync(join(root, marker)))) continue;
    const local = [`node_modules/.bin/${program}`, inVirtualEnv(".venv", program)].find((path) =>
      existsSync(join(root, path)),
    );
    if (local || Bun.which(program)) return [`${local ?? program} ${args} {file}`];
  }
  return [];
}

/** The name goes in a variable, so that no quoting in the command can turn it into shell code. */
export function withFile(command: string, path: string): string {
  return `export CHANTO_FILE=${quote(path)}\n${command.replace(/(["']?)\{file\}\1/g, () => '"$CHANTO_FILE"')}`;
}
