import { expect } from "bun:test";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { App, needs } from "../support/index.ts";
import { MARKUP, playBusyTurn, SECRET, share } from "./support.ts";

async function openPage(app) {
  const browser = await chromium.launch({ executablePath: Bun.which("chromium"), env: app.env });
  app.owned.defer(() => browser.close());
  return browser.newPage({ offline: true });
}

needs("chromium")(
  "the page shows markup as text, follows the theme, fits a phone and requests nothing",
  async () => {
    await using app = new App();
    await playBusyTurn(app);
    const url = Bun.pathToFileURL((await share(app)).path).href;
    const page = await openPage(app);
    const [requests, complaints] = [[], []];
    page.on("request", (request) => requests.push(request.url()));
    page.on("console", (message) => complaints.push(message.text()));
    await page.goto(url);
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

    expect(await page.locator(".prompt > p").textContent()).toBe(`Fix the cart's discount. ${MARKUP}`);
    expect(await page.title()).toStartWith("Fix the cart's discount. </script>");
    expect(await page.locator("img, script:not([type='application/json']), [href^='javascript']").count()).toBe(0);
    expect(await page.locator("td.align-right").allTextContents()).toEqual(["2390", "2160"]);
    expect(await page.locator(".added").innerText()).toBe("    net = gross * (1 - discount / 100)");

    const output = page.getByText("DB_PASSWORD=[REDACTED:DB_PASSWORD]");
    expect(await output.isVisible()).toBe(false);
    await page.locator(".failed > summary").click();
    expect(await output.innerText()).toContain("~/notes\nFAILED 2390 != 2160");
    expect(await page.content()).not.toContain(SECRET);

    expect(await background()).toBe("rgb(255, 255, 255)");
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await background()).toBe("rgb(20, 22, 26)");
    await page.getByText("Light", { exact: true }).click();
    expect(await background()).toBe("rgb(255, 255, 255)");

    await page.setViewportSize({ width: 360, height: 700 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    expect([requests, complaints]).toEqual([[url], []]);

    // Even markup that did get in could not run.
    const inject = () =>
      document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = 1" }));
    await page.evaluate(inject);
    expect(await page.evaluate("window.ran")).toBeUndefined();
  },
  60_000,
);

needs("chromium")(
  "a browser renders the same transcript with the same functions",
  async () => {
    await using app = new App();
    await playBusyTurn(app);
    const { page: source } = await share(app);
    const renderer = JSON.stringify(join(import.meta.dir, "../../src/view/html/transcript.ts"));
    app.write({ "entry.ts": `import { transcriptHtml } from ${renderer}; globalThis.render = transcriptHtml;` });
    const { outputs } = await Bun.build({ entrypoints: [app.path("entry.ts")], target: "browser", format: "iife" });
    const page = await openPage(app);
    await page.addScriptTag({ content: await outputs[0].text() });
    const { entries } = JSON.parse(/id="chanto-session">(.*)<\/script>/s.exec(source)[1]);
    const rendered = await page.evaluate((entries) => globalThis.render(entries).source, entries);
    expect(source).toContain(`<main>\n${rendered}</main>`);
  },
  60_000,
);
