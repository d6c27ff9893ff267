import { expect, test } from "bun:test";
import { App } from "../support/index.ts";

test("titles match in any case of any alphabet, and no character is a wildcard", async () => {
  await using app = new App({ otherwise: "ok" });
  const first = await app.open();
  for (const text of ["hi", "/rename Été [Привет]", "/clear"]) await first.submit(text);
  const finds = async (words) => {
    await first.submit(`/sessions --search ${words}`);
    return first.views.at(-1).kind === "table";
  };
  for (const words of ["éTÉ", "пРИВЕТ", "ÉT", "[п", "т]"]) expect([words, await finds(words)]).toEqual([words, true]);
  for (const words of ["é*é", "é?é", "[ét]"]) expect([words, await finds(words)]).toEqual([words, false]);
  await first.submit("/resume éTÉ [привет]");
  expect((await first.client.snapshot()).status.title).toBe("Été [Привет]");
});

test("the picker can search every session's text for what was typed", async () => {
  await using app = new App({ script: ["a needle", "hay"] });
  const session = await app.open();
  for (const text of ["one", "/clear", "two", "/clear"]) await session.submit(text);
  session.answers.push({ values: [], text: "needle", action: "search" }, null);
  await session.submit("/resume");
  expect(
    session
      .all("interaction")
      .at(-1)
      .interaction.options.map(({ label }) => label),
  ).toEqual(["one"]);
});
