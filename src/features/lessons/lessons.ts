import type { Agent } from "../../agent/agent.ts";
import type { Config } from "../../config/config.ts";
import { clipMiddle, oneLine } from "../../platform/text.ts";
import { toProblem } from "../../protocol/problem.ts";
import { holdsSecret } from "../memory/store.ts";
import { type Book, changeBook, type Evidence, type Lesson, readBook } from "./book.ts";
import { learns } from "./learns.ts";
import { unfitness } from "./limits.ts";

const MAX_EVIDENCE_BYTES = 800;

export type Proposal = Pick<Lesson, "kind" | "text" | "because">;

/** The commands that the user has accepted as checks for this project. */
export function acceptedChecks(config: Config): string[] {
  const lessons = learns(config) ? readBook(config.root).lessons : [];
  return lessons.filter(({ kind, status }) => kind === "check" && status === "accepted").map(({ text }) => text);
}

/** Only the command is kept: its output could have been written by anyone. */
export function addGateFailure(agent: Agent, check: string): Promise<void> {
  return addEvidence(agent, "gate-failure", `The agent said that it was done, but this check failed: ${check}`);
}

/** Never rejects: learning must not cost the user a turn. `suggest` sees the book with the evidence in it. */
export async function addEvidence(
  agent: Agent,
  kind: Evidence["kind"],
  text: string,
  suggest?: (book: Book) => Proposal | undefined,
): Promise<void> {
  const { runtime } = agent;
  const { config } = runtime;
  if (!learns(config) || config.launch.ephemeral) return;
  try {
    if (holdsSecret(agent, text)) return;
    const lesson = await changeBook(config.root, (book) => {
      book.evidence.push({ kind, text: clipMiddle(text, MAX_EVIDENCE_BYTES), time: Date.now() });
      const proposal = suggest?.(book);
      return proposal && propose(book, proposal);
    });
    if (lesson)
      runtime.notify(
        "info",
        `Proposed as a ${lesson.kind}: ${oneLine(lesson.text, 80)} (/learned accept ${lesson.id})`,
      );
  } catch (error) {
    runtime.notify("warning", toProblem(error));
  }
}

export function sameLesson({ lessons }: Book, { kind, text }: Proposal): Lesson | undefined {
  const gist = (one: string): string =>
    kind === "rule"
      ? one
          .toLowerCase()
          .replace(/[\s.!]+/g, " ")
          .trim()
      : one;
  return lessons.find((lesson) => lesson.kind === kind && gist(lesson.text) === gist(text));
}

/** Adds a lesson, unless it is unfit or known. One that was rejected stays known. */
export function propose(book: Book, proposal: Proposal): Lesson | undefined {
  if (unfitness(proposal) || sameLesson(book, proposal)) return undefined;
  const lesson: Lesson = { id: (book.lessons.at(-1)?.id ?? 0) + 1, ...proposal, status: "proposed" };
  book.lessons.push(lesson);
  return lesson;
}
