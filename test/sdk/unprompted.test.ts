import { expect, test } from "bun:test";
import { App } from "../support/index.ts";

test.each([[[]], [["more"]]])(
  "a turn that starts by itself has its own init and result, with %j after it",
  async (more) => {
    await using app = new App({ script: ["One.", "Two.", "Three."] });
    const stdin = ["first", "/edit-prompt 1 conversation second", ...more]
      .map((content) => JSON.stringify({ type: "user", message: { role: "user", content } }))
      .join("\n");
    const { events } = await app.run(["-p", "--input-format", "stream-json", "--output-format", "stream-json"], {
      stdin,
    });
    expect(events().map(({ type, result }) => result?.slice(0, 6) ?? type)).toEqual([
      ...["system", "assistant", "One.", "system", "This i", "system", "assistant", "Two."],
      ...more.flatMap(() => ["system", "assistant", "Three."]),
    ]);
  },
);
