import { afterAll } from "bun:test";
import { type Browser, chromium } from "playwright-core";
import { App, needs, Scratch } from "../support/index.ts";

export const PHONE = { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true, deviceScaleFactor: 2 };
export const DESKTOP = { viewport: { width: 1280, height: 820 } };

const FAKE_MICROPHONE = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"];

/** A test in Chromium. Those of one file share a browser, and each has a profile of its own. */
export function browserTests() {
  let scratch: Scratch | undefined;
  let browser: Promise<Browser> | undefined;
  afterAll(async () => {
    await (await browser)?.close();
    await scratch?.[Symbol.asyncDispose]();
  });
  const launch = () => {
    scratch ??= new Scratch();
    browser ??= chromium.launch({ executablePath: Bun.which("chromium"), env: scratch.env, args: FAKE_MICROPHONE });
    return browser;
  };
  return (name, options, body) =>
    needs("chromium", ...(options.needs ?? []))(
      name,
      async () => {
        await using app = new App({ untooled: "A title", ...options });
        await body(await visit(app, await launch(), options));
      },
      90_000,
    );
}

export async function startServer(app, ...flags) {
  const server = app.start(["web", ...(flags.includes("--port") ? [] : ["--port", "0"]), ...flags]);
  await server.sees("#token=");
  return { server, url: new URL(/Open (\S+)/.exec(server.stdout)[1]) };
}

async function visit(app, browser, { device = DESKTOP, flags = [], before }) {
  await before?.(app);
  const { server, url } = await startServer(app, ...flags);
  const context = await browser.newContext(device);
  app.owned.defer(() => context.close());
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  const [requests, errors] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && errors.push(message.text()));
  await page.goto(url.href);
  await page.getByRole("heading", { level: 1, name: "New session" }).waitFor();
  const draft = page.getByRole("textbox", { name: "Message" });
  return {
    ...{ app, server, url, page, requests, errors, draft },
    press: (name) => page.getByRole("button", { name, exact: typeof name === "string" }).click(),
    sees: (text) => page.locator("main").getByText(text).filter({ visible: true }).first().waitFor(),
    idle: () => page.locator("#stop").waitFor({ state: "hidden" }),
    asked: () => page.locator("#question:not([aria-disabled])").waitFor(),
    texts: (selector) => page.locator(selector).allInnerTexts(),
    async say(text) {
      await draft.fill(text);
      await page.getByRole("button", { name: "Send", exact: true }).click();
    },
  };
}
