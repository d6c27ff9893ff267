import { chantoHome } from "../../platform/paths.ts";
import type { Highlighter } from "../canvas.ts";
import type { Span } from "../line.ts";
import { type Language, languageNamed } from "./languages.ts";
import type { ColoredLine, Job } from "./messages.ts";

/** A line of code, reached through the lines before it, on which its colours depend. */
interface Node {
  id: number;
  text: string;
  spans?: Span[];
  next?: Map<string, Node>;
  /** The worker that holds the grammar's state after this line. */
  worker?: Worker;
}

/** In the executable a worker keeps its path below src/, while this module may have been moved. */
const WORKER = Bun.isStandaloneExecutable
  ? new URL("./view/highlight/shiki.worker.ts", Bun.pathToFileURL(Bun.main))
  : new URL("./shiki.worker.ts", import.meta.url);
const IDLE_MS = 15_000;
/** A grammar that takes this long is stuck, and inline mode is waiting to print. */
const STUCK_MS = 10_000;
const MOST_LINES = 20_000;

/** Runs shiki in a worker, which starts with the first code and ends when there has been none for a while. */
export class WorkerHighlighter implements Highlighter {
  version = 0;
  private readonly roots = new Map<Language, Node>();
  private readonly awaited = new Map<number, Node>();
  private known = 0;
  private worker?: Worker;
  private timer?: Timer;
  private closed = false;

  constructor(private readonly onUpdate: () => void) {}

  highlight(name: string, lines: readonly string[]): Span[][] | undefined {
    const language = languageNamed(name);
    if (!language || this.closed || lines.length > MOST_LINES / 4) return undefined;
    const full = this.known > MOST_LINES && this.awaited.size === 0;
    let node = this.roots.get(language) ?? { id: 0, text: "" };
    this.roots.set(language, node);
    const path = lines.map((text) => {
      node.next ??= new Map();
      const child = node.next.get(text) ?? { id: ++this.known, text };
      node.next.set(text, child);
      node = child;
      return child;
    });
    const unseen = !node.spans && !node.worker && path.length > 0;
    if (unseen && full) {
      // A long turn may never leave the worker idle.
      this.stop();
      return this.highlight(name, lines);
    }
    if (unseen) this.send(language, path);
    const pending = path.findIndex(({ spans }) => !spans);
    return (pending < 0 ? path : path.slice(0, pending)).map(({ spans }) => spans ?? []);
  }

  close(): void {
    this.closed = true;
    this.stop();
  }

  private send(language: Language, path: Node[]): void {
    this.worker ??= this.start();
    const { worker } = this;
    const resume = path.findLastIndex((node) => node.worker === worker);
    const fresh = path.slice(resume + 1);
    if (this.awaited.size === 0) this.stopAfter(STUCK_MS);
    for (const node of fresh) this.awaited.set(node.id, Object.assign(node, { worker }));
    const job: Job = { language, after: path[resume]?.id, lines: fresh.map(({ id, text }) => ({ id, text })) };
    worker.postMessage(job);
  }

  private start(): Worker {
    const worker = new Worker(WORKER, {
      smol: true,
      env: { CHANTO_HOME: chantoHome() },
    });
    worker.onmessage = ({ data }: MessageEvent<ColoredLine[]>): void => {
      this.settle(data);
      this.stopAfter(this.awaited.size > 0 ? STUCK_MS : IDLE_MS);
    };
    // A worker that cannot run would fail again at every line.
    worker.onerror = (): void => {
      this.close();
      this.onUpdate();
    };
    return worker;
  }

  private settle(lines: ColoredLine[]): void {
    for (const [id, tokens] of lines) {
      const node = this.awaited.get(id);
      if (node) node.spans = spansOf(node.text, tokens);
      this.awaited.delete(id);
    }
    this.version++;
    if (!this.closed) this.onUpdate();
  }

  private stopAfter(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.stop(), ms).unref();
  }

  /** Whatever was still awaited stays plain. */
  private stop(): void {
    clearTimeout(this.timer);
    this.worker?.terminate();
    this.worker = undefined;
    if (this.awaited.size > 0) this.settle([...this.awaited.keys()].map((id) => [id, []]));
    else if (this.known > MOST_LINES) {
      this.roots.clear();
      this.known = 0;
    }
  }
}

function spansOf(text: string, tokens: ColoredLine[1]): Span[] {
  const spans: Span[] = [];
  let start = 0;
  for (const [end, fg] of [...tokens, [text.length, undefined] as const]) {
    const part = text.slice(start, end);
    const last = spans.at(-1);
    if (last && (last.fg === fg || part.trim() === "")) last.text += part;
    else spans.push({ text: part, fg });
    start = end;
  }
  return spans;
}
