import { join } from "node:path";
import * as z from "zod";
import { readTable } from "../../config/read.ts";
import { replaceFile } from "../../config/write.ts";
import { waitForLock } from "../../platform/lock.ts";
import { chantoHome, mainCheckout, projectKey, withTilde } from "../../platform/paths.ts";
import { Failure } from "../../protocol/problem.ts";

const KEPT_EVIDENCE = 200;
const KEPT_DECISIONS = 50;
const LOCK_WAIT_MS = 2000;

const status = z.enum(["proposed", "accepted", "rejected", "disabled"]);

const bookSchema = z.object({
  evidence: z
    .array(
      z.object({
        kind: z.enum(["denial", "correction", "re-edit", "rewind", "command", "gate-failure"]),
        text: z.string(),
        time: z.number(),
        /** A model has drawn what it could from it. */
        reviewed: z.boolean().optional(),
      }),
    )
    .default([]),
  lessons: z
    .array(z.object({ id: z.number(), kind: z.enum(["rule", "check"]), text: z.string(), because: z.string(), status }))
    .default([]),
  /** What each decided lesson's status was before, for undo. */
  decisions: z.array(z.object({ id: z.number(), status })).default([]),
});

/** All that has been learned in one project. */
export type Book = z.infer<typeof bookSchema>;
export type Evidence = Book["evidence"][number];
export type Lesson = Book["lessons"][number];

const bookFile = (root: string): string => join(chantoHome(), "learned", `${projectKey(mainCheckout(root))}.json`);

export function readBook(root: string): Book {
  const path = bookFile(root);
  const { data } = bookSchema.safeParse(readTable(path) ?? {}, { jitless: true });
  if (!data)
    throw new Failure(`The lessons in ${withTilde(path)} cannot be read.`, { fix: "Mend or delete the file." });
  return data;
}

/** What a model has yet to draw rules from. A command only ever leads to a check. */
export function unreviewed({ evidence }: Book): Evidence[] {
  return evidence.filter(({ kind, reviewed }) => !reviewed && kind !== "command");
}

/** Sessions in one project share the book. If `change` throws, nothing is saved. */
export async function changeBook<Value>(root: string, change: (book: Book) => Value): Promise<Value> {
  using _lock = await waitForLock(`${bookFile(root)}.lock`, AbortSignal.timeout(LOCK_WAIT_MS));
  const book = readBook(root);
  const value = change(book);
  const kept = {
    ...book,
    evidence: book.evidence.slice(-KEPT_EVIDENCE),
    decisions: book.decisions.slice(-KEPT_DECISIONS),
  };
  replaceFile(bookFile(root), `${JSON.stringify(kept, null, 2)}\n`);
  return value;
}
