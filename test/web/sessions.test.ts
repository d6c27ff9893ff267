import { expect } from "bun:test";
import { connect, createServer } from "node:net";
import { call, calls, eventually, stallAfter } from "../support/index.ts";
import { browserTests, startServer } from "./support.ts";

const browse = browserTests();

/** Stands between the browser and the server, as a network that can go down. */
async function flakyLink({ app, page, url }) {
  const sockets = new Set();
  let up = true;
  const relay = createServer((near) => {
    if (!up) return near.destroy();
    const far = connect(Number(url.port), url.hostname);
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await new Promise((resolve) => relay.listen(0, url.hostname, resolve));
  const cut = () => {
    up = false;
    for (const socket of sockets) socket.destroy();
  };
  app.owned.defer(() => void relay.close());
  app.owned.defer(cut);
  await page.goto(`http://${url.hostname}:${relay.address().port}/${url.hash}`);
  await page.getByRole("heading", { level: 1, name: "New session" }).waitFor();
  return { cut, mend: () => (up = true) };
}

const words = (length) => Array.from({ length }, (_, index) => `w${index}`).join(" ");
const WORDS = words(300);

browse(
  "a dropped connection loses and doubles nothing, and a message that cannot be sent stays in the prompt",
  { script: [{ text: WORDS, chunkChars: 8, paceMs: 10, end: "stall" }] },
  async (web) => {
    const link = await flakyLink(web);
    await web.say("Count");
    await web.sees("w3 ");
    link.cut();
    await web.sees("connection to Chanto is lost");
    await web.say("Unsent");
    await web.sees("Cannot reach Chanto");
    expect(await web.draft.inputValue()).toBe("Unsent");
    link.mend();
    await web.sees("w299");
    expect(await web.texts(".prompt > p, .prose")).toEqual(["Count", WORDS]);
    expect(await web.page.locator("#offline").isVisible()).toBe(false);
  },
);

const outage = Promise.withResolvers();
browse(
  "a page that missed more than the server keeps starts again from a snapshot",
  {
    script: [() => outage.promise.then(() => ({ reasoning: words(200_000), chunkChars: 100_000, text: "All done." }))],
  },
  async (web) => {
    const link = await flakyLink(web);
    const refused = web.page.waitForResponse((response) => response.status() === 410);
    await web.say("Think");
    await web.sees("Waiting for the model");
    link.cut();
    outage.resolve();
    const headers = { authorization: `Bearer ${web.url.hash.slice("#token=".length)}` };
    const listed = async () => (await (await fetch(new URL("/sessions", web.url), { headers })).json()).sessions;
    await eventually(async () => (await listed()).every(({ busy }) => !busy));
    link.mend();
    await refused;
    await web.sees("All done.");
    expect(await web.texts(".prompt > p, #blocks > * > .prose")).toEqual(["Think", "All done."]);
  },
);

browse(
  "a reload keeps the open approval, the reply so far, the queue and the draft",
  { script: [call("Write", { file_path: "a.txt", content: "a" }), stallAfter("Half of it")] },
  async ({ page, draft, say, asked, press, sees, texts }) => {
    await say("Write");
    await asked();
    await page.reload();
    await press("Yes");
    await sees("Half of it");
    await say("Waiting");
    await sees("Queued");
    await draft.fill("Not sent yet");
    await page.reload();
    await sees("Half of it");
    const shown = await texts(".prompt > p, .call > summary > b, .prose, .queued > span");
    expect(shown).toEqual(["Write", "Write", "Half of it", "Waiting"]);
    expect(await draft.inputValue()).toBe("Not sent yet");
  },
);

browse(
  "sessions are searched and resumed, each with its own draft, and outlive the server",
  {
    script: ["By weight.", "With commas.", "By distance too."],
    async before(app) {
      await app.print("Explain shipping");
      await app.print("Export orders");
    },
  },
  async ({ app, server, url, page, draft, say, press, sees, texts }) => {
    await draft.fill("For a new one");
    await page.getByLabel("Search sessions").fill("weight");
    await eventually(async () => (await texts("[data-session] > span")).join() === "Explain shipping");
    await press(/^Explain shipping/);
    await sees("By weight.");
    expect(await draft.inputValue()).toBe("");
    await draft.fill("For the old one");
    await press("New session");
    await sees("What shall we work on?");
    expect(await draft.inputValue()).toBe("For a new one");
    await page.goBack();
    await sees("By weight.");

    await server.kill();
    const next = await startServer(app, "--port", url.port);
    await page.reload();
    await page.getByText("The token was refused").waitFor();
    await page.getByLabel(/paste its token/).fill(next.url.href);
    await press("Connect");
    await sees("By weight.");
    expect(await draft.inputValue()).toBe("For the old one");

    await say("/exit");
    await sees("This session is closed");
    await say("Only by weight?");
    await sees("By distance too.");
    expect(await texts(".prose")).toEqual(["By weight.", "By distance too."]);
  },
);

const batch = (from) => calls(...Array.from({ length: 50 }, (_, at) => [`Tool${from + at}`, {}]));
browse(
  "a long conversation mounts only its end, and the rest as it is scrolled to",
  { script: [...Array.from({ length: 6 }, (_, at) => batch(at * 50)), "The end."], config: "max_turns = 50" },
  async ({ page, say, sees, idle, press, texts }) => {
    await say("Go");
    await sees("The end.");
    await idle();
    expect(await page.locator("#blocks > *").count()).toBe(120);
    await eventually(async () => {
      await page.locator("#scroller").evaluate((one) => one.scrollTo(0, 0));
      return page.locator("#earlier").isHidden();
    });
    expect(await texts(".call > summary > b")).toEqual(Array.from({ length: 300 }, (_, at) => `Tool${at}`));
    await press("↓ Latest");
    expect((await page.getByText("The end.").first().boundingBox()).y).toBeLessThan(820);
  },
);

const release = Promise.withResolvers();
browse(
  "hidden tabs hold no connection while their sessions work, and still show a question",
  { otherwise: () => release.promise.then(() => call("Write", { file_path: "a.txt", content: "a" })) },
  async ({ page, url }) => {
    const show = (tab, visible) =>
      tab.evaluate((hidden) => {
        Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      }, !visible);
    const tabs = [];
    for (let count = 0; count < 7; count++) {
      const tab = await page.context().newPage();
      await tab.goto(url.href);
      await tab.getByRole("heading", { level: 1, name: "New session" }).waitFor();
      await tab.locator("#draft").fill("Write");
      await tab.locator("#draft").press("Enter");
      await tab.locator("#stop").waitFor();
      await show(tab, false);
      tabs.push(tab);
    }
    release.resolve();
    for (const tab of tabs) await eventually(async () => (await tab.title()).startsWith("?"));
    await show(tabs[0], true);
    await tabs[0].locator("#question:not([aria-disabled])").waitFor();
    expect(await tabs[0].locator(".prompt > p").allInnerTexts()).toEqual(["Write"]);
    expect(await tabs[0].locator("#offline").isVisible()).toBe(false);
  },
);

browse("a loop runs on the page until it is stopped", { script: ["Checked."] }, async ({ say, sees, idle }) => {
  await say("/loop 5m Check");
  await sees("Checked.");
  await sees(/^\/loop stop ends it/);
  await idle();
  await say("/loop stop");
  await sees("Stopped the loop.");
});
