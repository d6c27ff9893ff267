import { expect } from "bun:test";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { call, calls, eventually, stallAfter } from "../support/index.ts";
import { browserTests, PHONE } from "./support.ts";

const browse = browserTests();

const [BEFORE, AFTER] = ["net = gross - discount\n", "net = gross * (1 - discount / 100)\n"];
const files = { "cart.py": BEFORE };
const FIX = [
  call("Read", { file_path: "cart.py" }),
  call("Edit", { file_path: "cart.py", old_string: "- discount", new_string: "* (1 - discount / 100)" }),
  "The discount is **fixed**.",
];
const MARKUP = `<img src=x onerror="window.ran=1"><script>window.ran=1</script>"'></pre></textarea>`;

browse("a task with an approval, its diff, a rewind and its undo", { git: true, files, script: FIX }, async (web) => {
  const { app, page, say, press, sees, texts } = web;
  expect(page.url()).not.toContain("token");
  await say("Fix the discount");
  await web.asked();
  expect(await texts("#question :is(.removed, .added)")).toEqual([BEFORE.trim(), AFTER.trim()]);
  expect(app.read("cart.py")).toBe(BEFORE);
  await press("Yes");
  await sees("1 file");
  expect(await texts(".prose strong")).toEqual(["fixed"]);
  expect(await texts(".call > summary > b")).toEqual(["Read", "Edit"]);
  expect(app.read("cart.py")).toBe(AFTER);

  await press("Changes");
  expect(await page.locator(".view .added").innerText()).toBe(AFTER.trim());

  await press("Rewind");
  await press(/Fix the discount cart.py/);
  expect(await page.locator("#question .added").innerText()).toBe(BEFORE.trim());
  expect(app.read("cart.py")).toBe(AFTER);
  await press("Restore code and conversation");
  await sees("Undo rewind");
  expect([app.read("cart.py"), await texts(".prose")]).toEqual([BEFORE, []]);
  expect(await web.draft.inputValue()).toBe("Fix the discount");

  await press("Undo rewind");
  await sees("Put back what");
  expect([app.read("cart.py"), await texts(".prose")]).toEqual([AFTER, ["The discount is fixed."]]);
  await page.getByText("Undo rewind").waitFor({ state: "hidden" });
  expect(web.errors).toEqual([]);
});

browse(
  "on a phone, a long diff scrolls between the question and its choices",
  {
    device: PHONE,
    script: [call("Write", { file_path: "long.txt", content: `${"word".repeat(60)}\n`.repeat(300) }), "Written."],
  },
  async ({ app, page, say, asked, sees }) => {
    await say("Write it");
    await asked();
    for (const part of ["#question h2", "#question .added", "[data-answer=allow]", "[data-answer=deny]", "#mode"]) {
      const { x, y, width, height } = await page.locator(part).first().boundingBox();
      expect([part, x >= 0 && y >= 0 && x + width <= 390 && y + height <= 780]).toEqual([part, true]);
    }
    await page.locator("[data-answer=allow]").tap();
    await sees("Written.");
    expect(app.read("long.txt")).toHaveLength(241 * 300);
    expect(await page.locator("#scroller").evaluate((one) => one.scrollWidth)).toBeLessThanOrEqual(390);

    await page.getByRole("button", { name: "Sessions" }).tap();
    await page.locator("#new").tap();
    await sees("What shall we work on?");
    expect(await page.locator("#sidebar").isVisible()).toBe(false);
  },
);

browse(
  "text from users, models and files stays text, and nothing is fetched from elsewhere",
  {
    files: { "<b>x.txt": `${MARKUP}\n` },
    untooled: MARKUP,
    script: [
      calls(
        ["Read", { file_path: "<b>x.txt" }],
        ["TodoWrite", { todos: [{ content: MARKUP, activeForm: MARKUP, status: "in_progress" }] }],
      ),
      call("Write", { file_path: "<i>y.txt", content: `${MARKUP}\u202e\n` }),
      { reasoning: MARKUP, text: `${MARKUP}\n\n![p](/pixel.png) ![p](http://a.invalid/p) [j](javascript:ran=1)` },
    ],
    otherwise: "Done.",
  },
  async ({ page, url, say, asked, press, sees, idle, texts, requests, errors }) => {
    await say(MARKUP);
    await asked();
    expect(await texts("#question .added")).toEqual([`${MARKUP}\ufffd`]);
    await press("Yes");
    await sees("javascript:ran=1");
    await idle();
    expect((await texts(".prompt > p"))[0]).toBe(MARKUP);
    expect(await page.locator("body :is(img, script, [onerror], [href^=javascript], code b, code i)").count()).toBe(0);
    expect(await page.evaluate("window.ran")).toBeUndefined();
    expect(requests.filter((one) => !one.startsWith(url.origin) || one.includes("pixel"))).toEqual([]);
    expect(requests.filter((one) => one.split("#")[0].includes(url.hash.slice("#token=".length)))).toEqual([]);
    expect(errors).toEqual([]);

    // Markup cannot get in by any other way than the page's own.
    const inject = page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b>x</b>"));
    expect(await inject.catch((error) => error.message)).toContain("TrustedHTML");
    expect((await fetch(url)).headers.get("content-security-policy")).toStartWith(
      "default-src 'none'; script-src 'self';",
    );
  },
);

const approach = Promise.withResolvers();
browse(
  "an approval spares a draft, enter approves nothing, and stopping returns what was queued",
  {
    script: [
      () => approach.promise.then(() => call("Write", { file_path: "a.txt", content: "a" })),
      call("Write", { file_path: "b.txt", content: "b" }),
      stallAfter("Half of it"),
    ],
  },
  async ({ app, page, draft, say, asked, sees, idle, texts }) => {
    await say("Write");
    await draft.fill("step ");
    approach.resolve();
    await asked();
    await page.keyboard.type("1");
    expect(await draft.inputValue()).toBe("step 1");
    await draft.fill("");
    await page.locator("#question").press("Enter");
    await page.getByPlaceholder("No, and say").fill("Call it b.txt");
    await page.keyboard.press("Enter");
    await page.locator("#question:not([aria-disabled])", { hasText: "b.txt" }).waitFor();
    await page.keyboard.press("1");
    await sees("Half of it");
    expect([app.exists("a.txt"), app.read("b.txt")]).toEqual([false, "b"]);
    expect(app.server.requests.at(-1).results[0].text).toContain("Call it b.txt");

    await say("And the README");
    await sees("Queued");
    await draft.fill("Typed since");
    await page.keyboard.press("Escape");
    await idle();
    await eventually(async () => (await draft.inputValue()) === "And the README\n\nTyped since");
    expect(await texts(".prose")).toEqual(["Half of it"]);
  },
);

const options = ["Red", "Green", "Blue"].map((label) => ({ label, description: `The colour ${label}` }));
browse(
  "choices, a question's own answer, text input and confirmation",
  {
    files: { "out.md": "old" },
    script: [
      call("AskUserQuestion", {
        questions: [
          { question: "Which ones?", header: "Many", multiSelect: true, options },
          { question: "Which one?", header: "One", multiSelect: false, options },
        ],
      }),
      "Noted.",
      "Branched.",
    ],
  },
  async ({ app, page, say, press, sees, idle, asked }) => {
    await say("Ask me");
    await page.getByRole("checkbox", { name: /Red/ }).click();
    await page.getByRole("checkbox", { name: /Blue/ }).click();
    await press("OK");
    await sees("Which one?");
    await asked();
    await page.keyboard.type("Mauve");
    await page.keyboard.press("Enter");
    await sees("Noted.");
    expect(app.server.requests.findLast(({ results }) => results.length > 0).lastResult).toMatch(/Red, Blue.*Mauve/s);

    await say("/export out.md");
    await page.locator("#question.confirm [data-answer=yes]").click();
    await eventually(() => app.read("out.md").includes("Noted."));
    await idle();

    await press("Rewind");
    await asked();
    await page.keyboard.press("Enter");
    await press(/keep the files as they are/);
    const field = page.getByRole("textbox", { name: "Edit the prompt" });
    expect(await field.inputValue()).toBe("Ask me");
    await field.fill("Ask nothing");
    await press("OK");
    await sees("Branched.");
    await idle();
    expect(await page.locator(".prompt > p, .prose").allInnerTexts()).toEqual(["Ask nothing", "Branched."]);
  },
);

browse(
  "commands and files complete, the mode and the theme switch, and quiet folds the steps",
  { files, script: FIX },
  async ({ app, page, draft, say, sees, idle, texts }) => {
    await draft.fill("See @car");
    await page.getByRole("option", { name: "cart.py" }).click();
    expect(await draft.inputValue()).toBe("See @cart.py ");
    await draft.fill("/stat");
    await page.getByRole("option", { name: /^\/status / }).click();
    await draft.press("Enter");
    await page.getByRole("cell", { name: "Folder" }).waitFor();
    expect(await texts(".prompt.command > p")).toEqual(["/status"]);

    await page.getByLabel("Permission mode").selectOption("acceptEdits");
    await page.locator("#composer[data-mode=acceptEdits]").waitFor();
    await say("/quiet on");
    await say("Fix it");
    await sees("The discount is");
    await idle();
    expect([app.read("cart.py"), await texts(".call")]).toEqual([AFTER, []]);
    await page.getByText("2 steps").click();
    await sees("Edit");

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await background()).toBe("rgb(20, 22, 26)");
    await page.getByLabel("Theme").selectOption("light");
    expect(await background()).toBe("rgb(255, 255, 255)");
  },
);

const heard = [];
browse(
  "dictation lands in the prompt unsent, and escape discards it",
  {
    needs: ["ffmpeg"],
    before(app) {
      const transcriber = Bun.serve({
        hostname: "127.0.0.1",
        port: 0,
        async fetch(request) {
          heard.push((await (await request.formData()).get("file").text()).slice(0, 4));
          return Response.json({ text: "fix the cart" });
        },
      });
      app.owned.defer(() => transcriber.stop(true));
      appendFileSync(join(app.chantoHome, "config.toml"), `[voice]\nbase_url = "${transcriber.url}v1"\n`);
    },
  },
  async ({ page, draft, press, texts }) => {
    const listening = page.getByRole("button", { name: "Dictate", pressed: true });
    await draft.fill("Please");
    await press("Dictate");
    await listening.press("Escape");
    await press("Dictate");
    await listening.waitFor();
    // Chromium's fake microphone beeps twice a second.
    await Bun.sleep(1500);
    await listening.click();
    await eventually(async () => (await draft.inputValue()) === "Please fix the cart");
    expect([heard, await texts(".prompt")]).toEqual([["RIFF"], []]);
  },
);
