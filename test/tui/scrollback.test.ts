import { expect, test } from "bun:test";
import { Document } from "../../src/frontends/tui/transcript/document.ts";
import { Scrollback } from "../../src/frontends/tui/transcript/scrollback.ts";
import { toText } from "../../src/view/line.ts";
import { Stage } from "../view/stage.ts";
import { numbered } from "./modes.ts";

test.each([0, 2, 30])("what becomes final during a resize is printed, after %d rows of the reply", (before) => {
  const stage = new Stage();
  const canvas = { width: 60 };
  const session = { shown: stage.transcript, status: stage.transcript.status };
  const scrollback = new Scrollback(new Document({ session, settings: {} } as never, () => canvas));
  const reply = numbered(80).replaceAll("\n", "\n\n");
  stage.prompt("go");
  stage.emit({ type: "text", text: reply.slice(0, reply.indexOf(`- row ${before + 1}.`)) });
  const printed = scrollback.take();
  stage.reply(reply);
  stage.bash("make", "built");
  canvas.width = 40;
  // The last three rows were on the screen, which is now clear.
  scrollback.replay(3);
  const text = toText([...printed.slice(0, -3), ...scrollback.take()]);
  expect(text.match(/row \d+\./g)).toEqual(reply.match(/row \d+\./g));
  expect(text).toMatch(/> go[\s\S]*Bash\(make\)/);
});
