import { Lane, PROMPT } from "./lane.ts";
import { cpuMs, processesOf, residentMb, sum } from "./processes.ts";
import { Screen } from "./screen.ts";
import { type Workload, warm } from "./workload.ts";

/** Characters that no TUI draws by itself. */
const KEY = "ж";
const END_MARK = "Ω";

const SETTLE_MS = 5000;
/** Long, since the kernel reports CPU time in steps of 10 ms. */
const IDLE_MS = 10_000;

/** 16 KB with 40 code blocks. */
const MARKDOWN = `${Array.from(
  { length: 40 },
  (_, index) => `## Step ${index}

The **cart** keeps its \`items\` in order, and step ${index} adds up their prices.

- Prices are whole cents.
- An empty cart costs *nothing*, whatever its tax is.

\`\`\`typescript
export function total${index}(items: Item[], rate = 0.${index}): number {
  // Tax comes last.
  const net = items.reduce((sum, item) => sum + item.price * item.count, 0);
  return Math.round(net * (1 + rate)) + "${index}".length;
}
\`\`\`

`,
).join("")}The end: ${END_MARK}\n`;

/** Types a key over and over, since a TUI may drop those that come too early. Resolves to when one showed. */
async function typeUntilShown(screen: Screen): Promise<number> {
  const typing = setInterval(() => screen.type(KEY), 10);
  try {
    return await screen.shows(KEY);
  } finally {
    clearInterval(typing);
  }
}

const firstKey: Workload = {
  rows: { key: { label: "TUI shows a typed key, ms", target: { times: 1 } } },
  runs: 5,
  async prepare(agent, owned) {
    const lane = await warm(owned.use(new Lane(agent)));
    const sample = async (): Promise<{ key: number }> => {
      using screen = new Screen(lane);
      return { key: (await typeUntilShown(screen)) - screen.startedAt };
    };
    await sample();
    return sample;
  },
};

const idleThenStream: Workload = {
  rows: {
    "idle-cpu": { label: "TUI idle CPU, ms a second", target: { atMost: 2 } },
    "idle-rss": { label: "TUI idle RSS, MB", target: { times: 0.75 } },
    "stream-cpu": { label: "TUI CPU to stream 16 KB of Markdown with 40 code blocks, ms", target: { times: 0.5 } },
    "stream-rss": { label: "RSS after that, MB", target: { times: 0.75 } },
  },
  runs: 1,
  async prepare(agent, owned) {
    const lane = await warm(owned.use(new Lane(agent)));
    const total = (measure: (pid: number) => number): number => sum(processesOf(lane.home).map(measure));
    return async () => {
      using screen = new Screen(lane);
      await typeUntilShown(screen);
      await Bun.sleep(SETTLE_MS);
      const settled = total(cpuMs);
      await Bun.sleep(IDLE_MS);
      const idle = { "idle-cpu": ((total(cpuMs) - settled) / IDLE_MS) * 1000, "idle-rss": total(residentMb) };

      lane.play([{ text: MARKDOWN, chunkChars: 16, paceMs: 5 }]);
      screen.type(` ${PROMPT}`);
      // An Enter that follows at once would be taken for part of a paste.
      await Bun.sleep(500);
      const before = total(cpuMs);
      screen.type("\r");
      await screen.shows(END_MARK);
      // Highlighting that trails the text counts too.
      await Bun.sleep(1000);
      return { ...idle, "stream-cpu": total(cpuMs) - before, "stream-rss": total(residentMb) };
    };
  },
};

export const TUI: readonly Workload[] = [firstKey, idleThenStream];
