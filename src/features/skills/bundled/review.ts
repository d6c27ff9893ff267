import { join } from "node:path";
import { readTable } from "../../../config/read.ts";
import { replaceFile } from "../../../config/write.ts";
import { chantoHome } from "../../../platform/paths.ts";
import { Failure } from "../../../protocol/problem.ts";
import type { CommandContext } from "../../../session/command.ts";
import { deliver } from "../deliver.ts";
import CHANGES from "./changes.md" with { type: "text" };
import REVIEW from "./code-review.md" with { type: "text" };
import COMMENT from "./code-review-comment.md" with { type: "text" };
import { promptOf } from "./prompt.ts";

const CLEANUPS =
  "After the bugs, report cleanups: logic that the project already has, needless complexity, and wasted work.";

const LEVELS = {
  low: { findings: 3, depth: "Make one pass over the diff. Report only what you are sure of." },
  medium: { findings: 8, depth: "Read each changed function whole, and its direct callers." },
  high: { findings: 12, depth: `Read each changed file whole, with its callers and tests. ${CLEANUPS}` },
  xhigh: {
    findings: 20,
    depth: `Follow each change through all of its callers. Make separate passes for error paths, concurrency and compatibility. ${CLEANUPS}`,
  },
  max: {
    findings: 30,
    depth: `Follow each change through all of its callers, and read the history of the lines. Make separate passes for error paths, concurrency, compatibility and security, and confirm each finding by running code where you can. ${CLEANUPS}`,
  },
};

type Level = keyof typeof LEVELS;
type Limit = number | "all" | "default";

export interface ReviewOptions {
  level?: Level;
  maxFindings?: Limit;
  fix: boolean;
  comment: boolean;
  target: string;
}

function levelOf(word: unknown): Level | undefined {
  const name = String(word)
    .toLowerCase()
    .replace(/^ultra$/, "max");
  return Object.hasOwn(LEVELS, name) ? (name as Level) : undefined;
}

function limitOf(word: unknown): Limit | undefined {
  const text = String(word).toLowerCase();
  if (text === "all" || text === "default") return text;
  return /^[1-9]\d*$/.test(text) ? Number(text) : undefined;
}

export function parseReview(given: readonly string[]): ReviewOptions {
  const words = given.flatMap((word) => (word.startsWith("--max-findings=") ? word.split("=") : [word]));
  const options: ReviewOptions = { fix: false, comment: false, target: "" };
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (word === "--fix") options.fix = true;
    else if (word === "--comment") options.comment = true;
    else if (word === "--max-findings") {
      options.maxFindings = limitOf(words.shift());
      if (!options.maxFindings) throw new Failure("--max-findings takes a whole number above 0, all or default.");
    } else if (word.startsWith("--"))
      throw new Failure(`/code-review has no flag ${word}.`, { fix: "It takes --fix, --comment and --max-findings." });
    else if (!options.level && !options.target && levelOf(word)) options.level = levelOf(word);
    else options.target = `${options.target} ${word}`.trim();
  }
  return options;
}

/** Saves the level and limit that were typed, and gives the last ones for those that were not. */
function remembered(typed: ReviewOptions): Pick<ReviewOptions, "level" | "maxFindings"> {
  const file = join(chantoHome(), "code-review.json");
  let saved: ReturnType<typeof readTable>;
  try {
    saved = readTable(file);
  } catch {
    // Two preferences are not worth refusing a review for.
  }
  const { level = levelOf(saved?.level), maxFindings = limitOf(saved?.maxFindings) } = typed;
  if (typed.level || typed.maxFindings) replaceFile(file, `${JSON.stringify({ level, maxFindings })}\n`);
  return { level, maxFindings };
}

export function review(context: CommandContext): Promise<void> {
  const { agent, words } = context;
  const options = parseReview(words);
  const { level = levelOf(agent.choice.effort) ?? "medium", maxFindings = "default" } = remembered(options);
  const { depth, findings } = LEVELS[level];
  const limit = maxFindings === "default" ? findings : maxFindings;
  const sections = [
    REVIEW,
    CHANGES,
    options.target && `Target: ${options.target}`,
    `Level: ${level}. ${depth}`,
    limit === "all" ? "Report every finding that holds up." : `Report at most ${limit} findings.`,
    options.fix
      ? "Then fix each finding with the smallest change that does it, run the tests, and say which you fixed and which you left. Do not commit."
      : "Change no files.",
    options.comment ? COMMENT : "Post nothing anywhere.",
  ];
  const content = promptOf(sections);
  const background = agent.runtime.config.launch.frontend === "tui";
  return deliver({ name: "code-review", content, background }, background, context);
}
