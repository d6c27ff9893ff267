import { expect, test } from "bun:test";
import { toBlocks } from "../../src/protocol/content.ts";
import { Follower } from "../../src/view/follower.ts";
import { App } from "../support/index.ts";

test.each(["before", "after"])("events that arrive %s the snapshot that holds them are shown once", async (when) => {
  await using app = new App({ script: ["One.", { text: "Two, in pieces.", chunkChars: 3 }] });
  const { client } = await app.open();
  const submit = (text) => client.send("submit", { content: toBlocks(text) });
  await submit("First");

  const [events, late] = [[], Promise.withResolvers()];
  let deliver = (_event) => {};
  const slow = {
    snapshot: () => late.promise,
    subscribe(seq, listener) {
      deliver = listener;
      return client.subscribe(seq, (event) => events.push(event));
    },
  };
  const follower = new Follower(slow, await client.snapshot({ entries: true }), {});
  follower.follow(() => {});
  await submit("/undo");
  await submit("Second");

  const early = when === "before" ? events.length : events.findIndex(({ type }) => type === "reset") + 1;
  for (const event of events.splice(0, early)) deliver(event);
  late.resolve(await client.snapshot({ entries: true }));
  await late.promise;
  for (const event of events) deliver(event);

  const shown = follower.transcript.blocks.map((block) => block.text ?? block.view?.text.slice(0, 7));
  expect(shown).toEqual(["Second", "Two, in pieces.", "Rewound"]);
});
