import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { plural } from "../../platform/text.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command, CommandContext } from "../../session/command.ts";
import { memoryFolder } from "../memory/places.ts";
import { deleteMemory, refuseUnfit, saveMemory } from "../memory/store.ts";
import { type Book, changeBook, type Lesson, readBook, unreviewed } from "./book.ts";
import { draftRules } from "./draft.ts";
import { learns } from "./learns.ts";
import { propose, sameLesson } from "./lessons.ts";
import { unfitness } from "./limits.ts";

const DECISIONS = new Map<string, Lesson["status"]>([
  ["accept", "accepted"],
  ["reject", "rejected"],
  ["disable", "disabled"],
]);
const ARGS = "[review|accept|reject|disable <id>|undo|add [--check] <text>]";

export const learnedCommand: Command = {
  name: "learned",
  args: ARGS,
  summary: "Review the lessons proposed from your corrections",
  duringTurn: (args) => args === "",
  async run(context) {
    const { agent, args, words, show } = context;
    const { root } = agent.runtime.config;
    const [verb = "list", id] = words;
    const status = DECISIONS.get(verb);
    if (verb === "list") list(context);
    else if (verb === "review") await review(context);
    else if (status) show(await changeBook(root, (book) => decide(agent, book, lessonIn(book, id), status)));
    else if (verb === "add") show(await changeBook(root, (book) => add(agent, book, args.slice(verb.length).trim())));
    else if (verb === "undo") show(await changeBook(root, (book) => undo(agent, book)));
    else throw new Failure(`/learned does not know "${verb}".`, { fix: `Use /learned ${ARGS}.` });
  },
};

function list({ agent: { runtime }, show }: CommandContext): void {
  const book = readBook(runtime.config.root);
  const rows = book.lessons.map(({ id, status, kind, text, because }) => [`${id}`, status, kind, text, because]);
  show(
    rows.length > 0 ? { kind: "table", columns: ["Id", "Status", "Kind", "Lesson", "Why"], rows } : "No lessons yet.",
  );
  const fresh = unreviewed(book).length;
  if (fresh > 0) show(`/learned review looks for lessons in ${plural(fresh, "new observation")}.`);
  if (!learns(runtime.config)) show("Learning is off in this session.");
}

function lessonIn({ lessons }: Book, id: string | number | undefined): Lesson {
  const lesson = lessons.find((one) => one.id === Number(id));
  if (lesson) return lesson;
  throw new Failure(id ? `There is no lesson ${id}.` : "Give a lesson's id.", { fix: "/learned lists them." });
}

function decide(agent: Agent, book: Book, lesson: Lesson, status: Lesson["status"]): string {
  if (lesson.status !== status) book.decisions.push({ id: lesson.id, status: lesson.status });
  return setStatus(agent, lesson, status);
}

/** A rule is in force by being a memory, and only while it is accepted. */
function setStatus(agent: Agent, lesson: Lesson, status: Lesson["status"]): string {
  const { root } = agent.runtime.config;
  const name = `lesson-${lesson.id}`;
  if (status === "accepted") refuse(lesson);
  if (lesson.kind === "rule" && status === "accepted")
    saveMemory(agent, { name, scope: "project", type: "feedback", body: lesson.text });
  else if (lesson.kind === "rule" && lesson.status === "accepted")
    deleteMemory(root, { name, path: join(memoryFolder("project", root), `${name}.md`) });
  lesson.status = status;
  return `Lesson ${lesson.id} is ${status}: ${lesson.text}`;
}

function refuse(lesson: Pick<Lesson, "kind" | "text">): void {
  const why = unfitness(lesson);
  if (why) throw new Failure(`That cannot be a lesson, as ${why}.`);
}

function add(agent: Agent, book: Book, args: string): string {
  const text = args.replace(/^--check(?:\s+|$)/, "");
  if (!text)
    throw new Failure("There is no lesson to add.", { fix: "Type one, as in /learned add Use pnpm, not npm." });
  const proposal = { kind: text === args ? "rule" : "check", text, because: "you added it" } as const;
  refuseUnfit(agent, { body: text });
  refuse(proposal);
  return decide(agent, book, lessonIn(book, (propose(book, proposal) ?? sameLesson(book, proposal))?.id), "accepted");
}

function undo(agent: Agent, book: Book): string {
  const last = book.decisions.pop();
  if (!last) throw new Failure("There is no decision to undo.");
  return setStatus(agent, lessonIn(book, last.id), last.status);
}

async function review({ agent, turn, ask, show }: CommandContext): Promise<void> {
  const { root } = agent.runtime.config;
  await draftRules(turn);
  const proposed = readBook(root).lessons.filter(({ status }) => status === "proposed");
  if (proposed.length === 0) return show("No lesson is waiting for review.");
  for (const { id, kind, text, because } of proposed) {
    const answer = await ask({
      kind: "select",
      title: `Keep this ${kind}?`,
      view: { kind: "text", text: `${text}\n\nWhy: ${because}` },
      options: ["Accept", "Reject", "Later"].map((label) => ({ label, value: label.toLowerCase() })),
    });
    if (!answer) return show("The rest can wait: /learned lists them.");
    const status = DECISIONS.get(answer.values[0] ?? "");
    if (status) show(await changeBook(root, (book) => decide(agent, book, lessonIn(book, id), status)));
  }
}
