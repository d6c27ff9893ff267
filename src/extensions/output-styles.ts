import { basename } from "node:path";
import { oneLine } from "../platform/text.ts";
import { Failure } from "../protocol/problem.ts";
import { Catalog } from "./catalog.ts";
import { Fields } from "./fields.ts";
import { type Origin, originsOf, qualified, readDocument } from "./origins.ts";
import { perConfig } from "./per-config.ts";

export interface OutputStyle extends Pick<Origin, "plugin"> {
  name: string;
  description: string;
  prompt: string;
  /** Whether it adds to the base instructions on coding, or takes their place. */
  keepsCoding: boolean;
  scope: Origin["scope"] | "built-in";
}

export const DEFAULT_STYLE = "default";
const NAME_COLUMNS = 80;

const BUILT_IN = [
  { name: DEFAULT_STYLE, description: "Brief, with what changed and how it was checked", prompt: "" },
  {
    name: "Concise",
    description: "The result first, in as few words as will do",
    prompt:
      "Lead with the result. Don't restate the task or retell your steps, and keep notes between tool calls to a few words. " +
      "This is for prose only: never shorten code, tool arguments, file contents or reasoning.",
  },
  {
    name: "Proactive",
    description: "Does safe follow-ups without being asked",
    prompt:
      "Once the task is done, also do the small follow-ups that plainly belong to it and are easy to undo, such as updating " +
      "callers, tests and docs, and list them. Settle routine choices yourself. Still ask before anything that deletes data, " +
      "publishes, costs money or widens the task.",
  },
  {
    name: "Explanatory",
    description: "Gives the reasons for its choices",
    prompt:
      "As you work, say why: the reason for each choice that matters, the alternative you passed over, and how the code " +
      "fits the rest of this project. Keep each explanation to a few sentences, in your reply and not in code comments.",
  },
  {
    name: "Learning",
    description: "Leaves a small, instructive part for you to write",
    prompt:
      "The user wants to learn by doing. Write the routine parts yourself, but leave one small piece that holds a real " +
      "decision, marked with a single TODO(human) comment. Say where it is, what it must do and what to weigh, then stop. " +
      "When they have written it, review it and carry on.",
  },
];

export const styleCatalog = perConfig((config): Catalog<OutputStyle> => {
  const catalog = new Catalog<OutputStyle>();
  for (const origin of originsOf("output-styles", config).filter(({ trusted }) => trusted))
    catalog.add(origin.path, () => readStyle(origin));
  for (const style of BUILT_IN) catalog.add(style.name, () => ({ ...style, keepsCoding: true, scope: "built-in" }));
  return catalog;
});

function readStyle(origin: Origin): OutputStyle {
  const { path, scope, plugin } = origin;
  const document = readDocument(path);
  const fields = new Fields(document.fields);
  if (!document.body) throw new Failure("it has no text");
  return {
    name: qualified(oneLine(fields.text("name") ?? basename(path).replace(/\.md$/i, ""), NAME_COLUMNS), origin),
    description: fields.text("description") ?? "",
    prompt: document.body,
    keepsCoding: fields.flag("keep-coding-instructions") ?? false,
    scope,
    plugin,
  };
}
