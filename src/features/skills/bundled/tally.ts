import { namesTool } from "../../../permissions/rules.ts";
import type { SimpleCommand } from "../../../permissions/shell/analysis.ts";
import { analyze } from "../../../permissions/shell/analyze.ts";
import { allows } from "../../../permissions/shell/command-rules.ts";
import { oneLine } from "../../../platform/text.ts";
import type { ResultMessage } from "../../../protocol/entry.ts";
import type { Session } from "../../../session/session.ts";
import { grants } from "../../permissions/grants.ts";

const MOST_SESSIONS = 100;
const MOST_ROWS = 60;
const MOST_EXAMPLES = 3;
const EXAMPLE_COLUMNS = 120;

interface Sighting {
  rule: string;
  example: string;
}

/** The program and its subcommand, if it seems to have one. */
function familyRule({ text }: SimpleCommand): string {
  return `Bash(${/^\S*(?: [a-z][a-z-]*(?!\S))?/.exec(text)?.[0]}:*)`;
}

/** The commands and MCP tools that ran in this project's sessions and that no rule covers, the commonest first. */
export function tally({ store, runtime }: Session): string {
  const { rules } = grants(runtime);
  const shellRules = rules.filter(({ tool }) => tool === "Bash");

  function sightings({ name, label }: ResultMessage): Sighting[] {
    if (name.startsWith("mcp__"))
      return rules.some((rule) => namesTool(rule, [name])) ? [] : [{ rule: name, example: label }];
    if (name !== "Bash" || !label) return [];
    return analyze(label)
      .commands.filter(({ readOnly, shadow }) => !readOnly && !shadow)
      .filter((command) => !shellRules.some((rule) => rule.spec === undefined || allows(rule, command)))
      .map((command) => ({ rule: familyRule(command), example: command.text }));
  }

  const seen = store.catalog
    .list({ root: runtime.config.root, limit: MOST_SESSIONS })
    .filter((saved) => store.catalog.isReadable(saved))
    .flatMap((saved) =>
      store
        .view(saved)
        .all("result")
        .filter(({ status }) => status !== "denied")
        .flatMap(sightings),
    );
  return [...Map.groupBy(seen, ({ rule }) => rule)]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_ROWS)
    .map(([rule, uses]) => {
      const examples = [...new Set(uses.map(({ example }) => oneLine(example, EXAMPLE_COLUMNS)))];
      return JSON.stringify({ uses: uses.length, rule, examples: examples.slice(0, MOST_EXAMPLES) });
    })
    .join("\n");
}
