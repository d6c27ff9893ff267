import * as z from "zod";
import { PORTABLE_FORMAT, PORTABLE_VERSION, type Portable } from "../../protocol/portable.ts";

// Keys that are not named here are dropped.

const id = z.string().max(500);
const count = z.int().nonnegative();
const text = z.object({ type: z.literal("text"), text: z.string() });

export const hunkSchema = z.object({
  oldStart: count,
  oldLines: count,
  newStart: count,
  newLines: count,
  lines: z.array(z.string()),
});

const files = z.array(
  z.object({
    path: z.string(),
    kind: z.enum(["created", "modified", "deleted"]),
    added: count,
    removed: count,
    hunks: z.array(hunkSchema),
  }),
);

const replyBlock = z.discriminatedUnion("type", [
  text,
  z.object({ type: z.literal("reasoning"), text: z.string() }),
  z.object({ type: z.literal("call"), id, name: z.string(), input: z.record(z.string(), z.unknown()) }),
]);

const entry = z.discriminatedUnion("kind", [
  // Without `shown`, the user sees all that the model will.
  z.object({ kind: z.literal("user"), id, content: z.array(text), midTurn: z.boolean().optional() }),
  z.object({
    kind: z.literal("assistant"),
    id,
    content: z.array(replyBlock),
    model: id,
    stop: z.enum(["end", "length", "interrupted", "failed"]),
  }),
  z.object({
    kind: z.literal("result"),
    id,
    callId: id,
    name: z.string(),
    label: z.string(),
    category: z.enum(["read", "search", "edit", "shell", "todo", "other"]),
    content: z.array(text),
    status: z.enum(["ok", "failed", "denied", "interrupted"]),
    durationMs: z.number().nonnegative(),
    display: z
      .object({ summary: z.string().optional(), changes: files.optional(), exitCode: z.int().optional() })
      .optional(),
  }),
  z.object({ kind: z.literal("changes"), id, callId: id, files, more: count }),
  z.object({ kind: z.literal("compaction"), id, summary: z.string(), kept: z.array(id) }),
  z.object({ kind: z.literal("context-edit"), id, blank: z.array(id), drop: z.array(id) }),
]);

const tokens = z.number().min(0).max(1e9);
const usage = z.object({
  input: tokens,
  output: tokens,
  cacheRead: tokens,
  cacheWrite: tokens,
  costUsd: z.number().min(0).max(1e6).optional(),
});

export const portableSchema: z.ZodType<Portable> = z.object({
  format: z.literal(PORTABLE_FORMAT),
  version: z.literal(PORTABLE_VERSION),
  title: z.string(),
  time: z.number(),
  model: id.optional(),
  requests: z.array(z.object({ model: id, usage })),
  entries: z.array(entry),
});
