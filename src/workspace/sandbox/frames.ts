import type { ProcessOptions } from "../../platform/process.ts";

/** What Chanto and the supervisor inside a sandbox say to each other, about the process with the frame's id. */
export const KINDS = ["start", "kill", "ready", "stdout", "stderr", "exit", "killed"] as const;
export type Kind = (typeof KINDS)[number];

export interface Frame {
  id: number;
  kind: Kind | undefined;
  body: Buffer;
}

export interface StartMessage {
  argv: string[];
  options: ProcessOptions & { stdin?: string };
}

export interface ExitMessage {
  code: number;
  /** Whether anything may still be running in the sandbox. */
  busy: boolean;
}

const HEADER_BYTES = 9;
const MAX_BODY_BYTES = 64 * 1024 * 1024;

export function encodeFrame(id: number, kind: Kind, body: Uint8Array | string = ""): Buffer {
  const bytes = typeof body === "string" ? Buffer.from(body) : body;
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32LE(id);
  header.writeUInt32LE(bytes.length, 4);
  header[8] = KINDS.indexOf(kind);
  return Buffer.concat([header, bytes]);
}

/** Calls `receive` with each frame until the stream ends. Throws if the stream is not made of frames. */
export async function readFrames(stream: ReadableStream<Uint8Array>, receive: (frame: Frame) => void): Promise<void> {
  let pending = Buffer.alloc(0);
  for await (const chunk of stream) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= HEADER_BYTES) {
      const end = HEADER_BYTES + pending.readUInt32LE(4);
      if (end > MAX_BODY_BYTES) throw new Error("A frame is too long.");
      if (pending.length < end) break;
      receive({
        id: pending.readUInt32LE(0),
        kind: KINDS[pending.readUInt8(8)],
        body: pending.subarray(HEADER_BYTES, end),
      });
      pending = pending.subarray(end);
    }
  }
}
