import { expect, test } from "bun:test";
import { Document } from "../../src/frontends/tui/transcript/document.ts";
import { TranscriptSearch } from "../../src/frontends/tui/transcript/search.ts";
import { Viewport } from "../../src/frontends/tui/transcript/viewport.ts";
import { toText } from "../../src/view/line.ts";
import { packBlocks } from "../../src/view/transcript/packing.ts";
import { eventually } from "../support/index.ts";
import { Stage } from "../view/stage.ts";

function longTranscript() {
  const stage = new Stage([], { pack: packBlocks });
  for (const text of ["first needle", ...Array(50).fill("straw"), "second needle", ...Array(100_000).fill("straw")])
    stage.reply(text);
  stage.emit({ type: "step-start", model: "m" });
  expect(stage.transcript.blocks[0]?.kind).toBe("packed");
  const session = { shown: stage.transcript, status: stage.transcript.status };
  const document = new Document({ session, settings: {} } as never, () => ({ width: 60 }));
  const viewport = new Viewport(document);
  const screen = () => toText(viewport.layOut(10).map(({ line }) => line));
  screen();
  const idle = () => {};
  return { search: new TranscriptSearch(document, viewport, idle, idle), screen };
}

test("a long search goes on between keys, and the latest query wins", async () => {
  const { search, screen } = longTranscript();
  search.paste("needle");
  await eventually(() => screen().includes("second needle"));
  search.paste("s");
  await eventually(() => search.outcome === "No match");
});

test("a step that is asked for during a long search counts from its match", async () => {
  const { search, screen } = longTranscript();
  search.paste("needle");
  search.actions["transcript:older"]?.({ stroke: "up", text: "" });
  await eventually(() => screen().includes("first needle"));
  expect(search.outcome).toBe("");
});
