import * as z from "zod";
import type { Agent } from "../../agent/agent.ts";
import type { ToolContext, ToolOutput } from "../../agent/tool.ts";
import { realPathOf } from "../../platform/disk.ts";
import { isInside } from "../../platform/paths.ts";
import { oneLine, plural } from "../../platform/text.ts";
import { jsonIn } from "../../protocol/json.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import { modelPath } from "../../tools/paths.ts";
import { whyWithheld } from "../composer/attach.ts";
import type { Editor } from "./editor.ts";
import { ideState } from "./state.ts";

/** In the order of the Language Server Protocol's numbers, which start at 1. */
const SEVERITIES = ["error", "warning", "info", "hint"] as const;

/** Lines and columns count from 1. */
export interface Diagnostic {
  path: string;
  line: number;
  column: number;
  severity: (typeof SEVERITIES)[number];
  message: string;
  source?: string | null;
}

const REQUEST_MS = 10_000;
const MOST_LISTED = 100;
const MESSAGE_COLUMNS = 400;

const finding = {
  message: z.string(),
  source: z.string().nullish(),
  severity: z
    .union([z.string(), z.number()])
    .default(1)
    .transform(
      (given) => SEVERITIES.find((name, at) => given === at + 1 || name === `${given}`.toLowerCase()) ?? "info",
    ),
};
const start = z.object({ line: z.number(), character: z.number() });
const byFile = z.array(
  z.object({ uri: z.string(), diagnostics: z.array(z.object({ ...finding, range: z.object({ start }) })) }),
);
/** Older versions of Neovim's plugin send each as a text of its own, counted from 1. */
const single = start.extend({ ...finding, filePath: z.string() });

/** What the editor has for one file, or for all. */
export async function diagnosticsOf(
  editor: Editor,
  path: string | undefined,
  limits: { timeout: number; signal: AbortSignal },
): Promise<Diagnostic[]> {
  const texts = await editor.call("getDiagnostics", path ? { uri: Bun.pathToFileURL(path).href } : {}, limits);
  const all = texts.flatMap(diagnosticsIn);
  const files = new Set(all.map((one) => one.path));
  const real = path && realPathOf(path);
  if (path) for (const file of files) if (file !== path && (!real || realPathOf(file) !== real)) files.delete(file);
  return all.filter((one) => files.has(one.path));
}

function diagnosticsIn(text: string): Diagnostic[] {
  const value = jsonIn(text);
  const { data: one } = single.safeParse(value);
  if (one) return [{ ...one, path: one.filePath, column: one.character }];
  const { data: files } = byFile.safeParse(value);
  // To call it clean would be a guess.
  if (!files) throw new Failure("its answer is not a list of diagnostics.");
  return files.flatMap(({ uri, diagnostics }) => {
    if (!uri.startsWith("file:///")) return [];
    const path = Bun.fileURLToPath(uri);
    return diagnostics.map(({ range: { start }, ...rest }) => ({
      ...rest,
      path,
      line: start.line + 1,
      column: start.character + 1,
    }));
  });
}

/** One line each, the gravest first. */
export function diagnosticsText(agent: Agent, all: Diagnostic[], most: number): string {
  const lines = all
    .toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity))
    .slice(0, most)
    .map(({ path, line, column, severity, message, source }) => {
      const said = oneLine(agent.redact(source ? `${message} (${source})` : message), MESSAGE_COLUMNS);
      return `${modelPath(agent, path)}:${line}:${column} ${severity}: ${said}`;
    });
  return [...lines, ...(all.length > most ? [`… and ${all.length - most} more`] : [])].join("\n");
}

/** The tool's work. A file that the call names has passed the permission rules; the rest are checked here. */
export async function listDiagnostics({ agent, signal }: ToolContext, path?: string): Promise<ToolOutput> {
  const { editor } = agent.runtime.use(ideState);
  if (!editor) throw new Failure("No editor is connected.", { fix: "Run the project's own checks instead." });
  const all = await diagnosticsOf(editor, path, { timeout: REQUEST_MS, signal }).catch((error: unknown) => {
    const reason = oneLine(toProblem(error).message, MESSAGE_COLUMNS);
    throw new Failure(`${editor.lock.name} gave no diagnostics: ${reason}`);
  });
  const mayShow = (file: string): boolean =>
    isInside(agent.runtime.config.root, realPathOf(file) ?? file) && !whyWithheld(agent, file);
  const shown = [...Map.groupBy(all, (one) => one.path)].flatMap(([file, some]) => (path || mayShow(file) ? some : []));
  return {
    content: diagnosticsText(agent, shown, MOST_LISTED) || "None. An editor may check only the files that are open.",
    display: { summary: plural(shown.length, "problem") },
  };
}
