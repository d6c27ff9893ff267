import type {
  Answer,
  Confirm,
  Input,
  Permission,
  PermissionAnswer,
  Question,
  Select,
  Selection,
  SelectOption,
} from "../../protocol/interaction.ts";
import type { View } from "../../protocol/view.ts";

/** A picker shows this many, and asks for a word to narrow the rest down. */
const MOST_OPTIONS = 20;

export interface Dialogue {
  show(...views: (View | string | undefined)[]): void;
  /** `null` if the user backs out. */
  read(label: string, options?: { secret?: boolean; initial?: string }): Promise<string | null>;
}

/** Puts a question line by line, until it has an answer that it understands. An empty line approves nothing. */
export function ask(question: Question, dialogue: Dialogue): Promise<Answer> {
  switch (question.kind) {
    case "confirm":
      return confirm(question, dialogue);
    case "select":
      return select(question, dialogue);
    case "input":
      return input(question, dialogue);
    case "permission":
      return permission(question, dialogue);
  }
}

function heading(title: string): View {
  return { kind: "text", text: `? ${title}`, tone: "warning" };
}

/** Each choice has a letter and its number. Backing out gives nothing. */
async function choose(
  choices: Record<string, string | undefined>,
  { show, read }: Dialogue,
): Promise<string | undefined> {
  const words = Object.keys(choices).filter((word) => choices[word]);
  show(words.map((word, index) => `  ${index + 1} (${word[0]}) ${choices[word]}`).join("\n"));
  for (;;) {
    const typed = (await read(`${words.map((word) => word[0]).join("/")}? `))?.trim().toLowerCase();
    if (typed === undefined) return undefined;
    const chosen = words.find((word, index) => [word, word[0], String(index + 1)].includes(typed));
    if (chosen) return chosen;
  }
}

async function confirm({ title, view, yes = "Yes", no = "No" }: Confirm, dialogue: Dialogue): Promise<boolean> {
  dialogue.show(heading(title), view);
  return (await choose({ yes, no }, dialogue)) === "yes";
}

async function permission(asked: Permission, dialogue: Dialogue): Promise<PermissionAnswer> {
  const { question, place, view, reason, always, deadline } = asked;
  const limit = deadline && `It is denied if there is no answer in ${Math.round((deadline - Date.now()) / 1000)} s.`;
  dialogue.show(heading(place ? `${question} (${place})` : question), view, reason, limit || undefined);
  const chosen = await choose({ yes: "Yes", always: always?.label, no: "No, and say what to do instead" }, dialogue);
  if (chosen === "yes") return { decision: "allow" };
  if (chosen === "always") return { decision: "always" };
  const feedback = chosen && (await dialogue.read("What to do instead (enter stops the turn): "))?.trim();
  return feedback ? { decision: "deny", feedback } : { decision: "deny", interrupt: true };
}

async function input({ title, initial, secret, multiline }: Input, { show, read }: Dialogue): Promise<string | null> {
  show(heading(title), multiline ? "End a line with \\ to go on to the next." : undefined);
  return read(secret ? "(hidden) " : ": ", { secret, initial });
}

async function select(asked: Select, { show, read }: Dialogue): Promise<Selection | null> {
  const { multiple, freeText, actions = [] } = asked;
  const isPicker = asked.filter !== undefined;
  let filter = asked.filter ?? "";
  const ways = [
    multiple ? "Type numbers, such as 1 3" : "Type a number",
    isPicker ? "words to narrow the list" : freeText && "your own answer",
    actions.length > 0 && `a number and one of ${actions.map(actionName).join(", ")}`,
  ];
  show(heading(asked.title), asked.view);
  for (;;) {
    const matching = asked.options.filter((option) => matches(option, filter));
    const listed = isPicker ? matching.slice(0, MOST_OPTIONS) : matching;
    const unlisted = matching.length - listed.length;
    show(
      listed.map((option, index) => optionRow(option, index, asked.initial)).join("\n") || "  Nothing matches.",
      unlisted > 0 ? `  … and ${unlisted} more` : undefined,
      { kind: "text", text: `${ways.filter(Boolean).join(", or ")}. Enter alone cancels.`, tone: "dim" },
    );
    const typed = (await read("? "))?.trim();
    if (!typed) return null;

    const words = typed.split(/[\s,]+/);
    const action = actions.find(({ id }) => id === words.at(-1))?.id;
    const values = (action ? words.slice(0, -1) : words).map((word) =>
      /^\d+$/.test(word) ? listed[Number(word) - 1]?.value : undefined,
    );
    if (values.every((value) => value !== undefined) && (multiple || values.length <= 1))
      return { values: [...new Set(values)], action, text: isPicker ? filter : undefined };
    if (freeText && !(isPicker && asked.options.some((option) => matches(option, typed))))
      return { values: [], text: typed };
    if (isPicker) filter = typed;
  }
}

function actionName({ id, label }: { id: string; label: string }): string {
  return id === label.toLowerCase() ? id : `${id} (${label})`;
}

function matches({ label, detail = "", keywords = "" }: SelectOption, filter: string): boolean {
  const text = `${label} ${detail} ${keywords}`.toLowerCase();
  return filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

function optionRow({ value, label, detail, depth = 0 }: SelectOption, index: number, current?: string): string {
  return `  ${index + 1} ${"  ".repeat(depth)}${[label, detail, value === current && "default"].filter(Boolean).join(" · ")}`;
}
