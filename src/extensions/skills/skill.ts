import { basename, dirname, relative, sep } from "node:path";
import { oneLine } from "../../platform/text.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { EFFORTS, type Effort } from "../../protocol/model.ts";
import { Failure } from "../../protocol/problem.ts";
import { Fields } from "../fields.ts";
import { listField } from "../frontmatter.ts";
import { type Origin, qualified, readDocument } from "../origins.ts";

/** A skill or a custom command. They differ only in where they lie and how they are named. */
export interface Skill extends Origin {
  kind: "skills" | "commands";
  name: string;
  aliases: string[];
  description: string;
  body: string;
  argumentHint?: string;
  argumentNames: string[];
  /** One of Codex's prompts. */
  codex: boolean;
  forUser: boolean;
  forModel: boolean;
  /** When given, the model hears of it only once a matching file is touched. */
  globs: string[];
  disallowedTools: string[];
  /** Set by `context: fork`. */
  fork?: { agent?: string; background?: boolean };
  // An untrusted skill has none of the rest.
  allowedTools: string[];
  model?: string;
  effort?: Effort;
  hooks?: JsonObject;
}

const DESCRIPTION_COLUMNS = 1024;
const FIRST_LINE_COLUMNS = 100;

/** Throws a `Failure` for a file that cannot be used. */
export function readSkill(kind: Skill["kind"], origin: Origin): Skill {
  const { path, folder, trusted, plugin } = origin;
  const document = readDocument(path);
  const { body } = document;
  const fields = new Fields(document.fields);
  const described = [fields.text("description"), fields.text("when_to_use")].filter(Boolean).join(" ");
  if (!body && !described) throw new Failure("it is empty");
  if (fields.oneOf("shell", ["bash", "powershell"]) === "powershell")
    throw new Failure("its commands are for PowerShell, which Chanto does not run");

  const fromPath = typeable(
    kind === "skills"
      ? basename(dirname(path))
      : (relative(folder, path) || basename(path)).replace(/\.md$/i, "").replaceAll(sep, ":"),
  );
  const declared = kind === "skills" ? typeable(fields.text("name") ?? "") : "";
  // A plugin that is a single skill lies in a folder named after its version.
  const own = dirname(path) === plugin?.root && kind === "skills" ? declared || plugin.name : fromPath;
  if (!own) throw new Failure("its name has no letter or digit");
  const name = qualified(own, origin);
  const codex = kind === "commands" && !plugin && basename(folder) === "prompts";
  const aliases = [own, declared, declared && qualified(declared, origin), codex ? `prompts:${own}` : ""];
  const forks = fields.text("context")?.toLowerCase() === "fork";
  return {
    ...origin,
    kind,
    name,
    aliases: [...new Set(aliases)].filter((alias) => alias && alias !== name),
    description: described
      ? oneLine(described, DESCRIPTION_COLUMNS)
      : oneLine(/[^#\s].*/.exec(body)?.[0] ?? "", FIRST_LINE_COLUMNS),
    body: body || described,
    argumentHint: fields.text("argument-hint"),
    argumentNames: fields.words("arguments") ?? [],
    codex,
    forUser: fields.flag("user-invocable") ?? true,
    forModel: !(fields.flag("disable-model-invocation") ?? codex),
    globs: listField(fields.raw("paths")),
    disallowedTools: fields.words("disallowed-tools") ?? [],
    fork: forks ? { agent: fields.text("agent"), background: fields.flag("background") } : undefined,
    allowedTools: (trusted && fields.words("allowed-tools")) || [],
    ...(trusted && { model: fields.model(), effort: fields.oneOf("effort", EFFORTS), hooks: fields.table("hooks") }),
  };
}

function typeable(name: string): string {
  return name
    .normalize()
    .replace(/[^\p{L}\p{M}\p{N}_:.-]+/gu, "-")
    .replace(/^-|-$/g, "");
}
