import { expect } from "bun:test";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { toWav } from "../../src/features/voice/wav.ts";
import { eventually, needs } from "../support/index.ts";
import { ffmpeg, noise, SENTENCE, speech, transcribed, VoiceApp } from "./rig.ts";

/** .ci/run puts the model beside the program. */
const MODEL = join(dirname(realpathSync(Bun.which("whisper-cli") ?? ".")), "ggml-tiny.bin");
const test = needs(
  "ffmpeg",
  "rec",
  "espeak-ng",
  "whisper-cli",
  "whisper-server",
  ...(existsSync(MODEL) ? [] : ["ggml-tiny.bin"]),
);

/** Looks at six seconds rather than thirty, as conda-forge's build has no vector instructions. */
const QUICK = ["--audio-ctx", "320", "--threads", "1", "--beam-size", "1", "--best-of", "1"];
const PATIENCE_MS = 120_000;
const words = (text = ""): string => text.toLowerCase().replace(/[.,]/g, "");

test(
  "whisper.cpp hears what was said into the microphone",
  async () => {
    await using app = new VoiceApp(`whisper_bin = "~/quick"\nwhisper_model = "${MODEL}"\nlanguage = "en"`, {
      homeFiles: { quick: `#!/bin/sh\nexec whisper-cli "$@" ${QUICK.join(" ")}` },
    });
    app.hears(noise(1), speech(), noise(9));
    const session = await app.open();
    await session.submit("/voice");
    const ended = () => session.all("dictation").find(({ dictation }) => dictation.phase === "ended");
    const { dictation } = await eventually(ended, undefined, PATIENCE_MS);
    expect(words("text" in dictation ? dictation.text : "")).toBe(words(SENTENCE));
    expect(app.leftovers).toEqual([]);
  },
  PATIENCE_MS,
);

test(
  "whisper.cpp's server hears a browser's recording",
  async () => {
    const spare = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
    const { port } = spare;
    spare.stop();
    await using app = new VoiceApp(`base_url = "http://127.0.0.1:${port}/v1"\nlanguage = "en"`);
    const flags = ["--model", MODEL, "--port", `${port}`, "--inference-path", "/v1/audio/transcriptions", ...QUICK];
    await using _ = Bun.spawn(["whisper-server", ...flags], { cwd: app.home, env: app.env, stderr: "ignore" });
    await eventually(() =>
      fetch(`http://127.0.0.1:${port}/health`).then(
        ({ ok }) => ok,
        () => false,
      ),
    );
    ffmpeg(toWav(speech()), "-i", "-", app.path("a.webm"));
    expect(words(await transcribed(await app.open(), readFileSync(app.path("a.webm"))))).toBe(words(SENTENCE));
  },
  PATIENCE_MS,
);

test("whisper.cpp's complaints about a model or a language are passed on", async () => {
  await using broken = new VoiceApp("", { homeFiles: { ".chanto/voice/ggml-base.bin": "<html>" } });
  await expect(transcribed(await broken.open(), toWav(speech()))).rejects.toMatchObject({
    problem: { fix: expect.stringContaining("ggml-base.bin is a whole ggml model") },
  });
  await using foreign = new VoiceApp(`whisper_model = "${MODEL}"\nlanguage = "xx"`);
  await expect(transcribed(await foreign.open(), toWav(speech()))).rejects.toThrow("unknown language 'xx'");
});
