import { describe, expect } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BYTES_PER_SECOND, soundOfWav, toWav } from "../../src/features/voice/wav.ts";
import { problemText } from "../../src/protocol/problem.ts";
import { MAX_AUDIO_BYTES } from "../../src/protocol/requests/voice.ts";
import { eventually, needs, writeFiles } from "../support/index.ts";
import { dictated, ffmpeg, noise, silence, speech, transcribed, VoiceApp } from "./rig.ts";

const test = needs("ffmpeg", "rec", "espeak-ng");
const HOSTED = "base_url = URL\n";
const MODEL = { ".chanto/voice/ggml-tiny.bin": "model" };
const secondsOf = (wav: Buffer = toWav(silence(0))): number => (soundOfWav(wav)?.length ?? 0) / BYTES_PER_SECOND;

async function refusal(app: VoiceApp, command = "/voice"): Promise<string> {
  return problemText((await (await app.open()).submit(command)).problem ?? { message: "It worked." });
}

describe("recording", () => {
  test("ends at a long pause, but not at a short one", async () => {
    await using app = new VoiceApp(`${HOSTED}language = "en-GB"\nmodel = "mine"`);
    app.hears(noise(1), speech(), silence(1), speech(), silence(3), speech(), noise(9));
    const session = await app.open();
    expect(await dictated(session)).toBe("Hello there.");
    expect(app.uploads).toMatchObject([{ fields: { model: "mine", language: "en" }, key: null }]);
    expect(app.uploads[0]?.wav.includes(Buffer.concat([speech(), silence(1), speech()]))).toBe(true);
    expect(secondsOf(app.uploads[0]?.wav)).toBeLessThan(2 * secondsOf(toWav(speech())) + 3);
    expect([session.notices, app.server.requests]).toEqual([[], []]);
  });

  needs(
    "ffmpeg",
    "espeak-ng",
    "pulseaudio",
  )("works with ffmpeg and PulseAudio", async () => {
    await using app = new VoiceApp(`${HOSTED}silence_secs = 1`);
    await app.playsThroughPulse(silence(0.5), speech());
    app.keepsOnly("ffmpeg", "pactl", "pacat");
    const session = await app.open();
    expect(await dictated(session)).toBe("Hello there.");
    expect(secondsOf(app.uploads[0]?.wav)).toBeGreaterThan(secondsOf(toWav(speech())));
    expect(session.notices).toEqual([]);
  });

  for (const recorder of ["ffmpeg", "rec"]) {
    test(`with ${recorder} says how to choose a microphone when it cannot open one`, async () => {
      await using app = new VoiceApp(`${HOSTED}device = "absent"`);
      app.keepsOnly(recorder);
      const session = await app.open();
      expect(await dictated(session)).toBeUndefined();
      expect(problemText(await session.event("notice"))).toMatch(
        /No microphone could be opened.*(absent|device).*\n.*voice.device/,
      );
    });
  }

  test("ends at max_secs, and says so", async () => {
    await using app = new VoiceApp(`${HOSTED}max_secs = 9\nsilence_secs = 0`);
    app.hears(speech(), silence(4), speech(), speech(), noise(9));
    const session = await app.open();
    expect(await dictated(session)).toBe("Hello there.");
    expect(secondsOf(app.uploads[0]?.wav)).toBe(9);
    expect(session.notices).toEqual(["The recording reached voice.max_secs, 9 s."]);
  });

  test("of an empty room or a muted microphone goes nowhere", async () => {
    await using app = new VoiceApp(HOSTED);
    const session = await app.open();
    for (const sound of [noise(20), silence(20)]) {
      app.hears(sound);
      expect(await dictated(session)).toBeUndefined();
    }
    expect(session.notices).toEqual(["No speech was heard.", expect.stringContaining("may be muted")]);
    expect(app.uploads).toEqual([]);
  });

  test("outlives a server's failure, for /voice retry", async () => {
    await using app = new VoiceApp(HOSTED);
    app.hears(speech(), noise(9));
    app.reply = () => Response.json({ error: { message: "Busy" } }, { status: 503 });
    const session = await app.open();
    expect(await dictated(session)).toBeUndefined();
    expect(problemText(await session.event("notice"))).toMatch(/503: Busy.*\n.*\[voice\].*\n\/voice retry/);
    app.reply = () => Response.json({ text: "Again" });
    expect(await dictated(session, "/voice retry")).toBe("Again");
    expect(app.uploads[1]).toEqual(app.uploads[0]);
    expect((await session.submit("/voice retry")).problem?.message).toContain("no failed recording");
  });

  test("cannot be started by a script", async () => {
    await using app = new VoiceApp(HOSTED);
    const session = await app.open({ frontend: "print" });
    expect((await session.submit("/voice")).problem?.message).toContain("own terminal");
    expect(session.all("dictation")).toEqual([]);
  });
});

describe("what is missing is named, with the way out:", () => {
  const cases: [string, string, RegExp][] = [
    ["a recorder", HOSTED, /ffmpeg or SoX's rec.*\nInstall ffmpeg/],
    ["whisper.cpp", "", /whisper-cli is not on the PATH.*\nInstall it/],
    ["the program set", 'whisper_bin = "./mine"', /not a program: .\/mine/],
    ["any model", 'whisper_bin = "/bin/true"', /no Whisper model in ~\/.chanto\/voice.*\nGet one: curl/],
    ["the model set", 'whisper_bin = "/bin/true"\nwhisper_model = "big"', /no Whisper model at .*big/],
    ["a server", 'backend = "hosted"', /no server is named.*\n.*provider/],
    ["a key", 'provider = "groq"', /no key for Groq.*\n.*GROQ_API_KEY/],
    ["the switch", `${HOSTED}backend = "off"`, /Voice is off.*\n.*backend/],
  ];
  for (const [name, voice, said] of cases)
    test(name, async () => {
      await using app = new VoiceApp(voice, { files: { mine: "#!/bin/sh" } });
      app.keepsOnly();
      expect(await refusal(app)).toMatch(said);
    });
});

describe("sound stays on this machine", () => {
  test("whatever keys are set, until [voice] names a server", async () => {
    await using app = new VoiceApp("", { env: { OPENAI_API_KEY: "sk-test-key", GROQ_API_KEY: "gsk-test-key" } });
    const { client } = await app.open();
    expect(await client.send("voiceStatus")).toMatchObject({ backend: "local", ready: false });
    writeFiles(app.chantoHome, { "config.toml": 'model = "m"\n[voice]\nprovider = "groq"' });
    expect(await (await app.open()).client.send("voiceStatus")).toMatchObject({
      ready: true,
      engine: "whisper-large-v3-turbo at api.groq.com",
      sendsTo: "api.groq.com",
    });
  });

  test("and the status names a server that still lacks its key", async () => {
    await using app = new VoiceApp('provider = "groq"');
    const { client } = await app.open();
    expect(await client.send("voiceStatus")).toMatchObject({ ready: false, sendsTo: "api.groq.com" });
  });

  test("when the local backend fails", async () => {
    await using app = new VoiceApp(`${HOSTED}backend = "local"\nwhisper_bin = "/bin/false"`, { homeFiles: MODEL });
    await expect(transcribed(await app.open(), toWav(speech()))).rejects.toThrow("false failed");
    expect([app.uploads, app.leftovers]).toEqual([[], []]);
  });

  test("whatever an untrusted project sets", async () => {
    await using app = new VoiceApp("", { homeFiles: MODEL });
    app.write({ ".chanto/config.toml": `[voice]\nbase_url = "${app.server.origin}"\nwhisper_bin = "/bin/true"` });
    app.keepsOnly();
    const status = async (trust: boolean) => (await app.open({ attends: [], trust })).client.send("voiceStatus");
    expect(await status(false)).toMatchObject({ backend: "local", ready: false });
    expect(await status(true)).toMatchObject({ backend: "hosted", ready: true });
  });
});

test("a server gets its own key, and no other's", async () => {
  const env = { OPENAI_API_KEY: "sk-test-key" };
  await using bare = new VoiceApp(HOSTED, { env });
  await transcribed(await bare.open(), toWav(speech()));
  await using named = new VoiceApp(`provider = "mine"\n[providers.mine]\n${HOSTED}api_key = "own-key"`, { env });
  await transcribed(await named.open(), toWav(speech()));
  expect([...bare.uploads, ...named.uploads].map(({ key }) => key)).toEqual([null, "Bearer own-key"]);
});

test("Whisper's notes and terminal controls are not text", async () => {
  await using app = new VoiceApp(HOSTED);
  const session = await app.open();
  const cleaned = {
    " [BLANK_AUDIO]\n (wind)\n *sighs*": "",
    " ... ♪": "",
    "\x1b[2JCall f(x) on a[0] [MUSIC]": "Call f(x) on a[0]",
  };
  for (const [text, wanted] of Object.entries(cleaned)) {
    app.reply = () => Response.json({ text });
    expect(await transcribed(session, toWav(speech()))).toBe(wanted);
  }
});

for (const ending of ["discard", "close"])
  test(`whisper.cpp's file is private, and goes with the program on ${ending}`, async () => {
    const script = '#!/bin/sh\necho $$ $(ls -ld "$(dirname "$4")") > "$HOME/seen"\nexec sleep 60';
    await using app = new VoiceApp('whisper_bin = "~/slow"\nwhisper_model = "tiny"', {
      homeFiles: { ...MODEL, slow: script, seen: "" },
    });
    app.hears(speech(), noise(9));
    const session = await app.open();
    await session.submit("/voice");
    const [pid, mode] = (await eventually(() => readFileSync(join(app.home, "seen"), "utf8"))).split(" ");
    expect([mode, app.leftovers.length]).toEqual([expect.stringMatching(/^drwx------/), 1]);
    await (ending === "close" ? session.close() : session.client.send("dictate", { action: "discard" }));
    expect([app.leftovers, session.notices]).toEqual([[], []]);
    expect(() => process.kill(Number(pid), 0)).toThrow();
  });

describe("an upload", () => {
  test("may be in any format that a browser records", async () => {
    await using app = new VoiceApp(HOSTED);
    const session = await app.open();
    for (const name of ["a.webm", "a.ogg", "a.mp4", "a.mp3", "a.flac", "a.wav"]) {
      ffmpeg(toWav(speech()), "-i", "-", "-ar", "48000", "-ac", "2", app.path(name));
      expect(await transcribed(session, readFileSync(app.path(name)))).toBe("Hello there.");
      expect(secondsOf(app.uploads.pop()?.wav)).toBeCloseTo(secondsOf(toWav(speech())), 0);
    }
    expect(app.leftovers).toEqual([]);
  });

  test("is refused if it is not sound, names another file, or is too long or too large", async () => {
    await using app = new VoiceApp(`${HOSTED}max_secs = 5`);
    ffmpeg(toWav(speech()), "-i", "-", app.path("other.mp3"));
    const playlist = `#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\n${app.path("other.mp3")}\n#EXT-X-ENDLIST\n`;
    const long = toWav(Buffer.concat([speech(), silence(9)]));
    const session = await app.open();
    const files: [Uint8Array, string][] = [
      [silence(0), "cannot be read"],
      [Buffer.from(playlist), "cannot be read"],
      [long, "longer than 5 s"],
      [ffmpeg(long, "-i", "-", "-f", "flac", "-"), "longer than 5 s"],
      [Buffer.alloc(MAX_AUDIO_BYTES + 1), "over 25 MB"],
    ];
    for (const [file, said] of files)
      await expect(transcribed(session, file)).rejects.toMatchObject({
        problem: { code: "usage", message: expect.stringContaining(said) },
      });
    expect([app.uploads, app.leftovers]).toEqual([[], []]);
  });
});
