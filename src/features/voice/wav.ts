/** Whisper's own rate. All sound here is mono and 16 bits a sample, at this rate. */
export const RATE = 16_000;
export const BYTES_PER_SECOND = RATE * 2;

/** What ffmpeg is told in order to print such sound. */
export const FFMPEG_QUIET = ["-nostdin", "-hide_banner", "-loglevel", "error"];
export const FFMPEG_FORMAT = ["-vn", "-ac", "1", "-ar", String(RATE), "-f", "s16le"];

/** A `fmt ` chunk's body: PCM, one channel, the two rates, 2 bytes a frame, 16 bits. */
const FORMAT = Buffer.concat([1 | (1 << 16), RATE, BYTES_PER_SECOND, 2 | (16 << 16)].map(uint32));

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

function chunk(name: string, ...body: Uint8Array[]): Buffer<ArrayBuffer> {
  return Buffer.concat([Buffer.from(name), uint32(body.reduce((sum, { length }) => sum + length, 0)), ...body]);
}

export function toWav(sound: Uint8Array): Buffer<ArrayBuffer> {
  return chunk("RIFF", Buffer.from("WAVE"), chunk("fmt ", FORMAT), chunk("data", sound));
}

/** The sound in a WAV file, if it needs no conversion. */
export function soundOfWav(file: Buffer): Buffer | undefined {
  if (file.toString("latin1", 0, 4) !== "RIFF" || file.toString("latin1", 8, 12) !== "WAVE") return undefined;
  let fits = false;
  for (let at = 12; at + 8 <= file.length; ) {
    const name = file.toString("latin1", at, at + 4);
    const size = file.readUInt32LE(at + 4);
    const body = file.subarray(at + 8, at + 8 + size);
    if (name === "data") return fits && size > 0 ? body : undefined;
    if (name === "fmt ") fits = FORMAT.equals(body.subarray(0, FORMAT.length));
    else if (size === 0) return undefined;
    at += 8 + size + (size % 2);
  }
  return undefined;
}
