import { join } from "node:path";
import { createShikiPrimitive, type Grammar } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";
import { chantoHome } from "../../platform/paths.ts";
import type { ColorKey } from "../theme/keys.ts";
import { GRAMMARS, type Language } from "./languages.ts";
import type { ColoredLine, Job } from "./messages.ts";
import { Patterns } from "./patterns.ts";

declare const self: Worker;
// Most of a grammar's work is done once, and optimizing it costs more than it saves.
Bun.unsafe.setJITPolicy(20);

type State = Parameters<Grammar["tokenizeLine"]>[1];

/** Longer lines are generated or minified, and some grammars take seconds over them. */
const LONGEST_LINE = 1000;
const SAVE_AFTER_MS = 300;

/** The first rule that fits a token's innermost scope wins. `undefined` is the terminal's own colour. */
const RULES: [RegExp, ColorKey | undefined][] = [
  [/^(comment|string\.quoted\.docstring)/, "comment"],
  [/^markup\.inserted/, "diff_add"],
  [/^markup\.deleted/, "diff_remove"],
  [/^keyword\.operator\.(new|expression|word|logical\.python)/, "keyword"],
  [/^(keyword\.operator|meta\.(template\.expression|embedded)|string\.unquoted\.(argument|plain))/, undefined],
  [
    /^(entity\.name\.(function|command|tag)|support\.(function|type\.property-name)|meta\.function-call\.generic)/,
    "function",
  ],
  [/^(entity\.(name\.(type|class|section)|other)|support\.(type|class)|meta\.diff)/, "type"],
  [/^(keyword|storage|variable\.language)/, "keyword"],
  [/^(constant|support\.constant)/, "constant"],
  [/^string/, "string"],
  [/^variable/, undefined],
];

const patterns = new Patterns(join(chantoHome(), "cache", "highlight.json"));
const engine = createJavaScriptRegexEngine({
  forgiving: true,
  regexConstructor: (pattern) => patterns.compile(pattern),
});
const shiki = createShikiPrimitive({ engine, langs: [], themes: [] });
const states = new Map<number, State>();
const rules = new Map<string, (typeof RULES)[number] | undefined>();
let saving: Timer | undefined;
let queue = Promise.resolve();

function colorOf(scopes: string[]): ColorKey | undefined {
  for (const scope of scopes.toReversed()) {
    if (!rules.has(scope))
      rules.set(
        scope,
        RULES.find(([pattern]) => pattern.test(scope)),
      );
    const rule = rules.get(scope);
    if (rule) return rule[1];
  }
  return undefined;
}

async function grammarOf(language: Language): Promise<Grammar> {
  if (!shiki.getLoadedLanguages().includes(language)) shiki.loadLanguageSync((await GRAMMARS[language]()).default);
  return shiki.getLanguage(language);
}

async function work({ language, after, lines }: Job): Promise<void> {
  const grammar = await grammarOf(language);
  let state = after === undefined ? null : (states.get(after) ?? null);
  const colored = lines.map(({ id, text }): ColoredLine => {
    const result = text.length > LONGEST_LINE ? undefined : grammar.tokenizeLine(text, state);
    state = result?.ruleStack ?? state;
    states.set(id, state);
    return [id, result?.tokens.map(({ endIndex, scopes }) => [endIndex, colorOf(scopes)]) ?? []];
  });
  self.postMessage(colored);
  clearTimeout(saving);
  saving = setTimeout(() => patterns.save(), SAVE_AFTER_MS);
}

self.onmessage = ({ data: job }: MessageEvent<Job>): void => {
  // Code that cannot be coloured stays plain, but must still be answered.
  queue = queue.then(() => work(job)).catch(() => self.postMessage(job.lines.map(({ id }) => [id, []])));
};
