import { expect, test } from "bun:test";
import { App, type LocalSession } from "../support/index.ts";

const IMAGE = { type: "image", mediaType: "image/png", data: "AAAA" } as const;
const BLIND = {
  "llama.cpp": { "/props": () => Response.json({ modalities: { vision: false } }) },
  "LM Studio": { "/api/v0/models": () => Response.json({ data: [{ type: "llm" }] }) },
};

/** How many of the conversation's images the model is sent, once it has one more. */
async function imagesSent(app: App, session: LocalSession): Promise<number> {
  await session.client.send("submit", { content: [{ type: "text", text: "Look" }, IMAGE] });
  return app.server.last.messages.flatMap((message) => ("images" in message ? message.images : [])).length;
}

test("with vision off the model gets notes, and /vision auto brings the images back", async () => {
  await using app = new App({ config: 'vision = "off"', otherwise: "Hi" });
  const session = await app.open();
  expect(await imagesSent(app, session)).toBe(0);
  expect(app.server.last.messages.at(-1)?.text).toContain("An image was left out");
  expect(session.notices).toEqual([expect.stringContaining("vision is off")]);
  await session.submit("/vision AUTO");
  expect(await imagesSent(app, session)).toBe(2);
  await session.submit("/vision off");
  expect(await imagesSent(app, session)).toBe(0);
  expect((await session.submit("/vision maybe")).problem?.fix).toBe("Use auto, on or off.");
});

test.each(Object.entries(BLIND))("auto believes %s that a model is blind, and on does not", async (_, routes) => {
  await using app = new App({ routes, otherwise: "Hi" });
  const session = await app.open();
  await session.submit("/vision");
  expect(session.views).toMatchObject([{ text: expect.stringMatching(/^Vision is auto: .* a note in place/) }]);
  expect(await imagesSent(app, session)).toBe(0);
  await session.submit("/vision on");
  expect(await imagesSent(app, session)).toBe(2);
});
