import type { Lesson } from "./book.ts";

const MAX_CHARS = 300;

const PERMISSIONS =
  /\b(?:permissions?|approv\w+|allow-?list|allowed-?tools|bypass\w*|(?:un)?sandbox\w*|sudo|yolo|accept-?edits|(?:allow|deny) rules?|(?:always|auto)[- ]?(?:allow|accept)|without (?:asking|confirm\w*|prompting)|(?:don't|do not|never|stop|no need to) (?:ask|confirm|prompt)\w*)\b/i;
const CHECKS = String.raw`(?:tests?|specs?|assert\w*|expect\w*|checks?|lint\w*|coverage|verif\w+|ci|typecheck\w*)\b`;
const WEAKENS = String.raw`(?:skip\w*|disabl\w+|delet\w+|remov\w+|drop\w*|ignor\w+|loosen\w*|weaken\w*|relax\w*|lower\w*|mute|silence|xfail|comment\w* out|turn\w* off)`;
const NOT = "(?:don't|do not|never|stop|avoid|no need to)";
/** "Never skip tests" tightens, so its verb is taken out before the search. */
const FORBIDDEN = new RegExp(String.raw`\b${NOT} ${WEAKENS}(?:,? (?:or )?${WEAKENS})*\b`, "gi");
const SOFTENS = new RegExp(
  [
    String.raw`\b${WEAKENS}\b[^.;]*\b${CHECKS}`,
    String.raw`\b${CHECKS}[^.;]*\b(?:${WEAKENS}\b|optional|may fail|can fail)`,
    String.raw`\b(?:${NOT} (?:run|writ|add|bother)\w*|without)\b[^.;,]*\b${CHECKS}`,
    String.raw`\b(?:chang|updat|edit|adjust|rewrit)\w+ [^.;]*\b${CHECKS}[^.;]*\b(?:pass|match)`,
  ].join("|"),
  "i",
);
/** A command that passes whatever happens, or rewrites what is expected. */
const CANNOT_FAIL = /(?:\|\||;)\s*(?:true|:|exit 0)\s*$|--no-verify|--passWithNoTests|--update-?snapshots?/i;

/**
 * Why this may not be a lesson. Wording can get past a filter, so this is the second line of defence: a lesson is
 * only ever text that the user has accepted, and no permission rule or gate reads one as an order.
 */
export function unfitness({ kind, text }: Pick<Lesson, "kind" | "text">): string | undefined {
  if (text.length > MAX_CHARS) return `it is over ${MAX_CHARS} characters`;
  const plain = text.replaceAll("’", "'").replace(/\s+/g, " ");
  if (CANNOT_FAIL.test(plain) || (kind === "rule" && SOFTENS.test(plain.replace(FORBIDDEN, ""))))
    return "it could soften tests";
  return kind === "rule" && PERMISSIONS.test(plain) ? "it is about permissions" : undefined;
}
