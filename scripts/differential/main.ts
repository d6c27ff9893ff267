// Runs the same scenarios through Claude Code and Chanto, and fails on any difference that is not a listed one.
import { realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { defineCommand, runMain } from "citty";
import { chantoCommand } from "../../test/support/executable.ts";
import { compare } from "./compare.ts";
import { DIFFERENCES, type Difference } from "./differences.ts";
import { observe } from "./observe.ts";
import { runScenario, type Trace } from "./run.ts";
import type { Scenario } from "./scenario.ts";
import { SCENARIOS } from "./scenarios/index.ts";

async function claudeTrace(executable: string, scenario: Scenario, cache?: string): Promise<Trace> {
  if (!cache) return runScenario(executable, scenario);
  const source = JSON.stringify(scenario, (_, value) => (typeof value === "function" ? String(value) : value));
  const file = Bun.file(join(cache, `${Bun.hash(`${statSync(executable).mtimeMs}${executable}${source}`)}.json`));
  if (await file.exists()) return file.json();
  const trace = await runScenario(executable, scenario);
  await file.write(JSON.stringify(trace));
  return trace;
}

const shown = (values?: unknown[]): string => (values ? JSON.stringify(values).slice(1, -1) : "(absent)");

const command = defineCommand({
  meta: { name: "differential", description: "Compare Chanto with Claude Code against a scripted model" },
  args: {
    claude: { type: "string", description: "Claude Code's executable; by default the one on the PATH" },
    only: { type: "string", description: "Run the scenarios whose name matches this pattern" },
    cache: { type: "string", description: "Keep Claude Code's side in this folder, and reuse it" },
    verbose: { type: "boolean", description: "Show the deliberate differences too" },
  },
  async run({ args }) {
    const found = Bun.which(args.claude ?? "claude");
    if (!found) throw new Error("Claude Code was not found. Install @anthropic-ai/claude-code, or give --claude PATH.");
    const scenarios = SCENARIOS.filter(({ name }) => new RegExp(args.only ?? "").test(name));
    if (scenarios.length === 0) throw new Error(`No scenario matches ${args.only}.`);
    const [executable = ""] = chantoCommand();

    const seen = new Set<Difference>();
    let failed = 0;
    for (const scenario of scenarios) {
      const claude = observe(await claudeTrace(realpathSync(found), scenario, args.cache), scenario);
      const chanto = observe(await runScenario(executable, scenario), scenario);
      const mismatches = compare(scenario.name, claude, chanto);
      const ok = mismatches.every(({ deliberate }) => deliberate);
      if (!ok) failed++;
      console.log(`${ok ? "ok  " : "FAIL"} ${scenario.name}`);
      for (const { fact, deliberate, ...sides } of mismatches) {
        if (deliberate) seen.add(deliberate);
        if (deliberate && !args.verbose) continue;
        console.log(
          `     ${fact}: Claude Code ${shown(sides.claude)} | Chanto ${shown(sides.chanto)}${deliberate ? ` (${deliberate.name})` : ""}`,
        );
      }
    }
    const stale = args.only ? [] : DIFFERENCES.filter((difference) => !seen.has(difference));
    for (const { name } of stale) console.log(`FAIL The listed difference "${name}" did not show.`);
    console.log(
      `\n${scenarios.length - failed} of ${scenarios.length} scenarios agree, but for ${seen.size} deliberate differences.`,
    );
    process.exit(failed + stale.length > 0 ? 1 : 0);
  },
});

await runMain(command);
