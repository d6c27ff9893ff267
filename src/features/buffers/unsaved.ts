import type { Call } from "../../agent/policy.ts";
import type { ToolOutput } from "../../agent/tool.ts";
import type { Turn } from "../../agent/turn.ts";
import { decode, withLf } from "../../platform/encoding.ts";
import { toBlocks } from "../../protocol/content.ts";
import { projectPath } from "../../tools/paths.ts";
import { fileChange, hunksText } from "../../workspace/files/change.ts";
import { readWhole, statFile } from "../../workspace/files/disk.ts";

const EDITOR_TIMEOUT_MS = 2000;
const MAX_COMPARED_BYTES = 2_000_000;

/** Digests of each path with a text that was once on disk. An editor that still has one is only slow to reload. */
function savedTexts(): Set<number | bigint> {
  return new Set();
}

export async function askIfUnsaved(call: Call, turn: Turn): Promise<void> {
  for (const access of call.access) {
    if (access.kind !== "write" || !(await unsaved(access.path, turn))) continue;
    const reason = `${projectPath(turn.agent, access.path)} has unsaved changes (save it first to keep them)`;
    call.advice = { decision: "ask", reason, from: "the editor" };
  }
}

export async function noteUnsaved({ access: [access] }: Call, output: ToolOutput, turn: Turn): Promise<void> {
  const texts = access?.kind === "read" && (await unsaved(access.path, turn));
  if (!texts) return;
  // Whole texts are redacted, as a hunk can start in the middle of a secret.
  const change = fileChange("", turn.agent.redact(texts.disk), turn.agent.redact(texts.buffer));
  const note = `That is the file on disk. The user's editor has unsaved changes to it, which edits and commands do not see:`;
  output.content = [...toBlocks(output.content), ...toBlocks(`${note}\n${hunksText(change)}`)];
}

/** Undefined if the two agree, and for a file that either side cannot read as text. */
async function unsaved(path: string, { agent, signal }: Turn): Promise<{ disk: string; buffer: string } | undefined> {
  const { runtime } = agent;
  try {
    const bytes = (statFile(path)?.size ?? Infinity) <= MAX_COMPARED_BYTES ? readWhole(path) : undefined;
    const decoded = bytes && decode(bytes);
    if (!decoded) return undefined;
    const patience = AbortSignal.any([signal, AbortSignal.timeout(EDITOR_TIMEOUT_MS)]);
    const { text } = await runtime.callClient("buffer", { path }, patience);
    if (typeof text !== "string") return undefined;
    const [disk, buffer] = [comparable(decoded.text), comparable(text)];
    const known = runtime.use(savedTexts).add(Bun.hash(`${path}\0${disk}`));
    return known.has(Bun.hash(`${path}\0${buffer}`)) ? undefined : { disk, buffer };
  } catch {
    return undefined;
  }
}

/** Editors differ in whether a buffer keeps its mark, its line endings and its last newline. */
function comparable(text: string): string {
  return `${withLf(text).replace(/^\uFEFF|\n$/g, "")}\n`;
}
