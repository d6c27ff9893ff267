/** Saves made-up sessions for the current folder. A benchmark runs it as a process with a scratch home. */
import { toBlocks } from "../../src/protocol/content.ts";
import { type Entry, type EntryBody, unrunResult } from "../../src/protocol/entry.ts";
import { Store } from "../../src/store/store.ts";

const CODE = "const total = items.reduce((sum, item) => sum + item.price, 0);\n".repeat(150);
/** About what `exchange` stores, with `CODE` as the tool's output. */
const EXCHANGE_BYTES = 10_900;

const [shape = "", size, OUTPUT = CODE] = process.argv.slice(2);

const stamped = <Body extends EntryBody>(body: Body) => ({ ...body, id: crypto.randomUUID(), time: Date.now() });

function exchange(number: number, output = OUTPUT): Entry[] {
  const call = { type: "call", id: `call_${number}`, name: "Read", input: { file_path: `${number}.ts` } } as const;
  const reply = { kind: "assistant", model: "openai/scripted", stop: "end" } as const;
  return [
    stamped({ kind: "user", content: toBlocks(`Fix the discount in module${number}x`) }),
    stamped({ ...reply, content: [call] }),
    stamped({ ...unrunResult(call, "ok", output), category: "read" }),
    stamped({ ...reply, content: [{ type: "text", text: `The **total** in module${number}x is right now.` }] }),
  ];
}

function exchanges(count: number): Entry[] {
  return Array.from({ length: count }, (_, number) => exchange(number)).flat();
}

const longSession = (megabytes: number): Entry[] => exchanges((megabytes * 1e6) / EXCHANGE_BYTES);

const compaction = stamped({ kind: "compaction", trigger: "auto", summary: "", tokensBefore: 0, messages: [] });

const SHAPES: Record<string, (size: number) => Entry[][]> = {
  many: (count) => Array.from({ length: count }, (_, number) => exchange(number, "ok")),
  exchanges: (count) => [[...exchanges(count - 1), ...exchange(-1)]],
  long: (megabytes) => [[...longSession(megabytes), ...exchange(-1)]],
  compacted: (megabytes) => [[...longSession(megabytes), compaction, ...exchange(-1)]],
};

const store = new Store(false);
for (const entries of SHAPES[shape]?.(Number(size)) ?? []) {
  const log = store.create({ root: process.cwd(), cwd: process.cwd() });
  log.extend(entries);
  log.describe({ branch: "main", lastPrompt: "Fix the discount", lastAnswer: OUTPUT.slice(0, 300) });
  log.release();
}
store.close();
