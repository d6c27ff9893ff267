// Measures chanto serve: 100 sessions that stream at once, and the time of a turn. Usage: scripts/bun scripts/bench/serve.ts [crowd|turns|churn]
import { type Api, serve } from "../../test/server/support.ts";
import { App, call } from "../../test/support/index.ts";
import { cpuMs, openFiles, processesOf, residentMb, sum } from "./processes.ts";

const SESSIONS = 100;
const PIECES = 1000;
const LIMIT_MB = 300;
const MB = 1024 * 1024;

const replyTo = (name: string): string =>
  Array.from({ length: PIECES }, (_, index) => `${name}:${index}`.padEnd(10)).join("");
const median = (values: number[]): string => (values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0).toFixed(1);

/** Resolves at `turn_done` itself, where a test would poll for it. */
async function turn(api: Api, { path, stream }: Awaited<ReturnType<Api["open"]>>, text: string): Promise<void> {
  const done = new Promise((resolve) => {
    stream.onEvent = (event) => event.type === "turn_done" && resolve(event);
  });
  await api.post(`${path}/messages`, { text });
  await done;
}

/** Each session reads a file, then streams. No reply starts until all have asked for theirs. */
async function crowd(): Promise<void> {
  const everyone = Promise.withResolvers<void>();
  let ready = 0;
  await using app = new App({
    git: true,
    files: { "a.txt": "a line of text\n".repeat(200) },
    async otherwise({ userText, lastResult }) {
      if (!lastResult) return call("Read", { file_path: "a.txt" });
      if (++ready === SESSIONS) everyone.resolve();
      await everyone.promise;
      return { text: replyTo(/s\d+$/.exec(userText)?.[0] ?? ""), chunkChars: 10, paceMs: 10 };
    },
  });
  const api = await serve(app);
  const { pid } = api.process;
  const idle = residentMb(pid);
  let withChildren = 0;
  const watch = setInterval(() => {
    withChildren = Math.max(withChildren, sum(processesOf(app.home).map(residentMb)));
  }, 200);
  const sessions = await Promise.all(Array.from({ length: SESSIONS }, () => api.open()));
  await Promise.all(sessions.map((session, index) => turn(api, session, `s${index}`)));
  clearInterval(watch);

  const whole = sessions.filter(
    ({ stream }, index) =>
      stream.text === replyTo(`s${index}`) && stream.events.every(({ eventId }, place) => eventId === place + 1),
  );
  const events = sum(sessions.map(({ stream }) => stream.events.length));
  const peak = api.process.peakMemory() / MB;
  console.log(`${whole.length} of ${SESSIONS} sessions got every event, ${events} in all, for ${cpuMs(pid)} ms of CPU`);
  console.log(
    `Memory: ${idle.toFixed(0)} MB idle, ${peak.toFixed(0)} MB at the peak (target: ${LIMIT_MB} MB), ${withChildren.toFixed(0)} MB with child processes`,
  );
  if (whole.length < SESSIONS || peak > LIMIT_MB) process.exitCode = 1;
}

async function turns(): Promise<void> {
  let reply = "";
  await using app = new App({ window: 100_000_000, otherwise: () => ({ text: reply, chunkChars: 100 }) });
  const api = await serve(app);
  for (const chars of [10, 10_000, 100_000, 1_000_000]) {
    reply = "some words ".repeat(Math.ceil(chars / 11));
    const [opening, turning]: [number[], number[]] = [[], []];
    for (let run = 0; run < 9; run++) {
      const start = performance.now();
      const session = await api.open();
      const opened = performance.now();
      await turn(api, session, reply);
      turning.push(performance.now() - opened);
      opening.push(opened - start);
      await api.send("DELETE", session.path);
      app.server.requests.length = 0;
    }
    console.log(
      `${chars} characters each way: ${median(opening)} ms to open a session, ${median(turning)} ms for the turn`,
    );
  }
}

/** What closed sessions leave behind. */
async function churn(): Promise<void> {
  await using app = new App({ otherwise: "Done." });
  const api = await serve(app);
  const { pid } = api.process;
  for (let count = 1; count <= 1000; count++) {
    const session = await api.open();
    await turn(api, session, "hello");
    await api.send("DELETE", session.path);
    app.server.requests.length = 0;
    if (count % 250 === 0)
      console.log(`After ${count} sessions: ${residentMb(pid).toFixed(0)} MB, ${openFiles(pid)} open files`);
  }
}

for (const measure of [crowd, turns, churn]) if (!Bun.argv[2] || Bun.argv[2] === measure.name) await measure();
