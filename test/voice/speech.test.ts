import { expect } from "bun:test";
import { SpeechDetector, spokenPart } from "../../src/features/voice/speech.ts";
import { BYTES_PER_SECOND } from "../../src/features/voice/wav.ts";
import { needs } from "../support/index.ts";
import { noise, silence, speech } from "./rig.ts";

const test = needs("ffmpeg", "espeak-ng");

function mixed(voice: Buffer, gain: number, room: Buffer): Buffer {
  const mix = Buffer.from(room);
  for (let at = 0; at < voice.length; at += 2)
    mix.writeInt16LE(Math.round(room.readInt16LE(at) + voice.readInt16LE(at) * gain), at);
  return mix;
}

test("silence, steady noise, a waking microphone and key clicks are not speech", () => {
  const clicks = noise(5, "pink", 0.005);
  for (let at = 8000; at < clicks.length - 640; at += 6400) clicks.fill(Buffer.from([0, 64, 0, 192]), at, at + 640);
  const rooms = ["white", "pink", "brown"].map((color) => noise(60, color, 0.3));
  const waking = [0.2, 0.21, 0.225].map((secs) =>
    Buffer.concat([silence(secs), (rooms[1] as Buffer).subarray(0, 96_000)]),
  );
  for (const sound of [silence(0), silence(5), clicks, ...rooms, ...waking]) expect(spokenPart(sound)).toBeUndefined();
});

test("one short word, a faint voice and a voice in a loud room are speech", () => {
  for (const word of ["Yes", "No", "Stop", "OK"]) expect(spokenPart(speech(word)), word).toBeDefined();
  expect(spokenPart(mixed(speech(), 0.03, noise(6, "pink", 0.002)))).toBeDefined();
  expect(spokenPart(mixed(speech(), 0.7, noise(6, "pink", 0.2)))).toBeDefined();
});

test("long silent ends are cut, and all of the speech is kept", () => {
  const part = Buffer.from(spokenPart(Buffer.concat([silence(8), speech(), silence(8)])) ?? []);
  expect(part.includes(speech())).toBe(true);
  expect(part.length).toBeLessThan(speech().length + 2 * BYTES_PER_SECOND);
});

test("how the sound is split into chunks changes nothing", () => {
  const sound = Buffer.concat([noise(1), speech(), noise(1)]);
  for (const size of [7, 959, 4097]) {
    const detector = new SpeechDetector();
    for (let at = 0; at < sound.length; at += size) detector.add(sound.subarray(at, at + size));
    expect(detector.speech).toEqual(new SpeechDetector().add(sound).speech ?? { from: -1, to: -1 });
  }
});
