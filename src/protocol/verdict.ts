import type { CheckOutcome, TurnResult, Verdict } from "./turn.ts";

/** The start of a line that could be taken for a verdict, Markdown and ticks aside. */
const CLAIM = /^(?=[^\p{L}\p{N}\n]{0,12}Verified[*_]{0,3}:)/gmu;

export function notVerified(reason: string, checks: CheckOutcome[] = []): Verdict {
  return { verified: false, line: `⚠ Not verified: ${reason}`, checks };
}

export function claimsVerdict(text: string): boolean {
  return text.search(CLAIM) >= 0;
}

/** The model's last words and then the verdict, which is the only line that looks like one. */
export function answerWithVerdict({ text, verdict }: Pick<TurnResult, "text" | "verdict">): string {
  return verdict ? `${text.replace(CLAIM, "The model claims: ").trimEnd()}\n\n${verdict.line}`.trimStart() : text;
}
