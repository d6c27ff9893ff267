import * as z from "zod";
import { jsonIn } from "../../protocol/json.ts";

const pullRequest = z.object({
  number: z.int(),
  state: z.string(),
  isDraft: z.boolean().nullish(),
  reviewDecision: z.string().nullish(),
  /** A check run has `status` and `conclusion`; a commit status has `state`. */
  statusCheckRollup: z
    .array(z.object({ status: z.string().nullish(), conclusion: z.string().nullish(), state: z.string().nullish() }))
    .nullish(),
});

export const PULL_REQUEST_FIELDS: string = Object.keys(pullRequest.shape).join(",");

const FAILING = ["FAILURE", "ERROR", "TIMED_OUT", "CANCELLED", "ACTION_REQUIRED", "STARTUP_FAILURE"];
const UNFINISHED = ["PENDING", "EXPECTED", "QUEUED", "IN_PROGRESS", "WAITING", "REQUESTED"];

/** "PR #12 checks failing", from the output of `gh pr view --json`. */
export function describePullRequest(json: string): string | null {
  const { data } = pullRequest.safeParse(jsonIn(json));
  return data && data.state !== "CLOSED" ? `PR #${data.number} ${waitingOn(data)}` : null;
}

function waitingOn({ state, isDraft, reviewDecision, statusCheckRollup }: z.output<typeof pullRequest>): string {
  const checks = statusCheckRollup?.map((check) => check.conclusion || check.state || check.status || "") ?? [];
  if (state === "MERGED") return "merged";
  if (checks.some((check) => FAILING.includes(check))) return "checks failing";
  if (reviewDecision === "CHANGES_REQUESTED") return "changes requested";
  if (checks.some((check) => UNFINISHED.includes(check))) return "checks running";
  if (isDraft) return "draft";
  if (reviewDecision === "APPROVED") return "approved";
  return reviewDecision === "REVIEW_REQUIRED" ? "needs review" : "open";
}
