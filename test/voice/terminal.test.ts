import { expect } from "bun:test";
import { chantoCommand, eventually, needs, writeFiles } from "../support/index.ts";
import { openTerminal, terminalWith } from "../support/terminal.ts";
import { noise, speech, VoiceApp } from "./rig.ts";

const test = needs("ffmpeg", "rec", "espeak-ng");
const CTRL_SPACE = "\0";

async function start(args: string[], device = "live") {
  const app = new VoiceApp(`base_url = URL\ndevice = "${device}"`, {
    script: ["Done"],
    warming: ".",
    env: { EDITOR: "my-editor" },
  });
  app.speaksOn();
  app.hears(speech(), noise(9));
  const terminal = args.length > 0 ? terminalWith(app, [...chantoCommand(), ...args]) : await openTerminal(app);
  if (args.length > 0) await terminal.sees("/help lists");
  return { app, terminal, [Symbol.asyncDispose]: () => app[Symbol.asyncDispose]() };
}

for (const args of [[], ["--plain"]]) {
  const where = args[0] ?? "the terminal UI";

  test(`in ${where}, the key starts and finishes, and the words land unsent at the cursor`, async () => {
    await using rig = await start(args);
    const { app, terminal } = rig;
    terminal.type("Say now");
    terminal.press("left", "left", "left", "left");
    terminal.type(CTRL_SPACE);
    await terminal.sees("Listening");
    terminal.type(CTRL_SPACE);
    await terminal.sees("> Say Hello there. now");
    expect(app.server.script).toEqual(["Done"]);
    terminal.press("enter");
    await terminal.sees("Done");
    expect(app.server.last.messages.at(-1)?.text).toEndWith("Say Hello there. now");
  });

  test(`in ${where}, enter finishes /voice without sending what was typed meanwhile`, async () => {
    await using rig = await start(args);
    rig.terminal.send("/voice");
    await rig.terminal.sees("Listening");
    rig.terminal.send("Typed");
    await rig.terminal.sees("> Typed Hello there.");
    expect(rig.app.server.script).toEqual(["Done"]);
  });

  test(`in ${where}, esc discards the recording and keeps the draft`, async () => {
    await using rig = await start(args);
    const { app, terminal } = rig;
    terminal.type(`Draft${CTRL_SPACE}`);
    await terminal.sees("Listening");
    terminal.type("\x1b");
    await (args[0] ? terminal.sees("Nothing was dictated") : terminal.loses("Listening"));
    terminal.press("enter");
    await terminal.sees("Done");
    expect(app.server.last.messages.at(-1)?.text).toEndWith("Draft");
    expect(app.uploads).toEqual([]);
  });
}

test("esc during a turn stops the transcription, and the turn goes on", async () => {
  await using rig = await start([], "default");
  const { app, terminal } = rig;
  const reply = Promise.withResolvers<string>();
  app.server.script.unshift(() => reply.promise);
  app.reply = () => new Promise(() => {});
  terminal.send("Work");
  await eventually(() => app.server.script.length === 1);
  terminal.type(CTRL_SPACE);
  await terminal.sees("Transcribing…");
  terminal.press("esc");
  await terminal.loses("Transcribing…");
  reply.resolve("Finished anyway");
  await terminal.sees("Finished anyway");
});

test("words that arrive while the draft is in an editor join what is saved", async () => {
  await using rig = await start([], "default");
  const { app, terminal } = rig;
  const script = 'touch opened; until [ -e heard ]; do sleep 0.05; done; sleep 0.5; echo Edited > "$1"';
  writeFiles(app.bin, { "my-editor": `#!/bin/sh\ncd "${app.project}"; ${script}` });
  app.reply = async () => {
    await eventually(() => app.exists("opened"));
    app.write({ heard: "" });
    return Response.json({ text: "Spoken" });
  };
  terminal.type(CTRL_SPACE);
  await terminal.sees("Transcribing…");
  terminal.press("ctrl+g");
  await terminal.sees("> Edited Spoken");
});

test("for a screen reader, the words are read back and wait for enter", async () => {
  await using rig = await start(["--ax-screen-reader"], "default");
  const { app, terminal } = rig;
  terminal.send("/voice");
  await terminal.sees("Heard: Hello there.");
  expect(app.server.script).toEqual(["Done"]);
  terminal.press("enter");
  await terminal.sees("Done");
  expect(app.server.last.messages.at(-1)?.text.trim()).toEndWith("Hello there.");
});
