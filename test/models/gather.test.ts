import { expect, test } from "bun:test";
import { gatherChunks } from "../../src/models/gather.ts";
import { forAll } from "../support/index.ts";

test("every byte arrives in order, those before a cut included", () =>
  forAll(20, async (random) => {
    const text = random.text(60);
    const [pieces, cut] = [random.split(Buffer.from(text)), random.chance()];
    const body = new ReadableStream(
      {
        async pull(controller) {
          await Bun.sleep(random.pick([0, 0, 1, 12]));
          if (pieces.length > 0) controller.enqueue(pieces.shift());
          else if (cut) controller.error(new Error("reset"));
          else controller.close();
        },
      },
      { highWaterMark: 0 },
    );
    const got = [];
    const read = async () => {
      for await (const bytes of gatherChunks(body)) got.push(bytes);
    };
    const failed = await read().then(
      () => false,
      () => true,
    );
    expect([Buffer.concat(got).toString(), failed]).toEqual([text, cut]);
  }));

test("held bytes come without waiting for more, and leaving early frees the body", async () => {
  const { readable, writable } = new TransformStream();
  const [writer, chunks] = [writable.getWriter(), gatherChunks(readable)];
  for (const text of ["a", "b"]) {
    void writer.write(Buffer.from(text));
    expect(`${(await chunks.next()).value}`).toBe(text);
  }
  await chunks.return(undefined);
  expect(readable.locked).toBe(false);
});
