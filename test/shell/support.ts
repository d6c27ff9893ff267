import { App, type AppOptions, call, eventually } from "../support/index.ts";

export const BYPASS = { mode: "bypassPermissions" };

/** A session whose model makes whichever call the test asks for, one a turn, and whose user approves it. */
export async function driver(options: AppOptions = {}, overrides = BYPASS, launch = {}) {
  const next = [];
  const app = new App({ ...options, script: Array.from({ length: 200 }, () => () => next.shift() ?? "done") });
  await options.prepare?.(app);
  const session = await app.open({ overrides, allowBypass: true, trust: true, ...launch, ...options.launch?.(app) });
  session.client.subscribe(0, ({ interaction }) => {
    if (interaction?.kind === "permission")
      queueMicrotask(() => session.client.send("answer", { id: interaction.id, answer: { decision: "allow" } }));
  });
  async function use(name: string, input: object) {
    next.push(call(name, input));
    await session.submit("Go on");
    const { entry } = session.all("entry").findLast(({ entry }) => entry.kind === "result");
    return { ...entry, text: entry.content[0].text };
  }
  const bash = (command: string, more = {}) => use("Bash", { command, ...more });
  return { app, session, use, bash, [Symbol.asyncDispose]: () => app[Symbol.asyncDispose]() };
}

/** A zombie counts as gone: in a container, nothing may be there to reap it. */
export function isAlive(pid: number | string): boolean {
  return /^[^Z]/.test(
    Bun.spawnSync(["ps", "-o", "stat=", "-p", `${pid}`.trim()])
      .stdout.toString()
      .trim(),
  );
}

export function dies(pid: number | string): Promise<boolean> {
  return eventually(() => !isAlive(pid));
}
