import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { nearestName } from "../../platform/suggest.ts";
import { oneLine } from "../../platform/text.ts";
import { Failure } from "../../protocol/problem.ts";
import { secrets } from "../secrets/secrets.ts";
import { applyChanges } from "./changes.ts";
import { DESCRIPTION_COLUMNS, indexLine, type Memory, memoriesIn, memoryText } from "./files.ts";
import { memoryFolder, SCOPES, type Scope } from "./places.ts";

const MAX_BRIEFING_BYTES = 4096;
const MAX_MEMORY_BYTES = 16_384;
const MAX_NAME_CHARS = 48;
const HEADING = "Memories from earlier sessions. They may be out of date. [+]: Memory can read more of it.";
const MORE = "(Memory can list the older ones.)";

/** With a name, it replaces the memory of that name. Without one, it replaces nothing. */
export type Draft = Pick<Memory, "scope" | "body"> & Partial<Pick<Memory, "name" | "type" | "description">>;

export function allMemories(root: string, scope?: Scope): Memory[] {
  return (scope ? [scope] : SCOPES).flatMap((one) => [...memoriesIn(one, root)]);
}

/** Letters and digits of any script, and hyphens: never a path, and never the index's name. */
function slug(text: string): string {
  const words =
    text
      .normalize("NFC")
      .toLowerCase()
      .replace(/\.md$/, "")
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const name = [...words.join("-")].slice(0, MAX_NAME_CHARS).join("").replace(/-$/, "");
  return name === "" || name === "memory" ? "note" : name;
}

function named(memories: Memory[], name: string): Memory | undefined {
  return memories.find((one) => one.name === name) ?? memories.find((one) => slug(one.name) === slug(name));
}

export function findMemory(root: string, name: string | undefined, scope?: Scope): Memory {
  if (!name) throw new Failure("Give the memory's name.");
  const memories = allMemories(root, scope);
  const found = named(memories, name);
  if (found) return found;
  const near = nearestName(
    name,
    memories.map((memory) => memory.name),
  );
  throw new Failure(`There is no ${scope ? `${scope} ` : ""}memory named ${oneLine(name, 80)}.`, {
    fix: near ? `Did you mean ${near}?` : "List the memories to see their names and scopes.",
  });
}

export function holdsSecret(agent: Agent, text: string): boolean {
  const known = agent.runtime.use(secrets);
  known.scanProject();
  return known.redact(text, agent) !== text || [...known.redactor.markers].some((marker) => text.includes(marker));
}

export function refuseUnfit(agent: Agent, { name, description, body }: Omit<Draft, "scope">): void {
  const text = [name, description, body].join("\n");
  if (Buffer.byteLength(text) > MAX_MEMORY_BYTES)
    throw new Failure("It was not saved: a memory holds at most 16 KB.", { fix: "Keep it to one fact." });
  if (holdsSecret(agent, text))
    throw new Failure("It was not saved, as it seems to hold a secret.", {
      fix: "Say where the secret is kept instead.",
    });
}

export function saveMemory(agent: Agent, draft: Draft): Memory {
  refuseUnfit(agent, draft);
  const { root } = agent.runtime.config;
  const { scope } = draft;
  const body = draft.body.replace(/\r\n?/g, "\n").trim();
  const known = allMemories(root, scope);
  const old = draft.name ? named(known, draft.name) : known.find((one) => one.body === body);
  const description = oneLine(draft.description?.trim() || body, DESCRIPTION_COLUMNS);
  const name = old?.name ?? (draft.name ? slug(draft.name) : freeName(description, known));
  const path = old?.path ?? join(memoryFolder(scope, root), `${name}.md`);
  const memory = {
    name,
    scope,
    path,
    description,
    body,
    type: draft.type ?? old?.type ?? scope,
    created: old?.created,
  };
  applyChanges(root, `saving ${name}`, [{ path, text: memoryText(memory) }]);
  return memory;
}

export function deleteMemory(root: string, { name, path }: Pick<Memory, "name" | "path">): void {
  applyChanges(root, `deleting ${name}`, [{ path, text: null }]);
}

function freeName(description: string, known: Memory[]): string {
  const taken = new Set(known.map(({ name }) => slug(name)));
  const start = slug([...slug(description).split("-").slice(0, 5).join("-")].slice(0, MAX_NAME_CHARS - 8).join(""));
  let name = start;
  for (let count = 2; taken.has(name); count++) name = `${start}-${count}`;
  return name;
}

/** Both indexes, within the limit. The scopes take turns, so that neither crowds out the other. */
export function briefing(root: string): string | undefined {
  const parts = SCOPES.map((scope) => ({ scope, rest: memoriesIn(scope, root), lines: [] as string[] }));
  const text = (): string =>
    [HEADING, ...parts.flatMap(({ scope, lines }) => (lines.length > 0 ? [`Scope ${scope}:`, ...lines] : []))].join(
      "\n",
    );
  for (let any = true; any; ) {
    any = false;
    for (const { rest, lines } of parts) {
      const next = rest.next();
      if (next.done) continue;
      any = true;
      lines.push(indexLine(next.value));
      if (Buffer.byteLength(text()) + MORE.length < MAX_BRIEFING_BYTES) continue;
      lines.pop();
      return `${text()}\n${MORE}`;
    }
  }
  return text() === HEADING ? undefined : text();
}
