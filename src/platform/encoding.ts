import { Failure } from "../protocol/problem.ts";

export type Encoding = "utf-8" | "utf-8-bom" | "utf-16le" | "utf-16be" | "windows-1252";

/** A file's text, without its byte order mark. `encode` gives the same bytes back. */
export interface TextFile {
  text: string;
  encoding: Encoding;
}

const BINARY_SNIFF_BYTES = 8192;

/** Goes by the byte order mark. Undefined for binary data. */
export function sniffEncoding(head: Buffer): Encoding | undefined {
  if (head[0] === 0xff && head[1] === 0xfe) return "utf-16le";
  if (head[0] === 0xfe && head[1] === 0xff) return "utf-16be";
  if (head.subarray(0, BINARY_SNIFF_BYTES).includes(0)) return undefined;
  return head[0] === 0xef && head[1] === 0xbb && head[2] === 0xbf ? "utf-8-bom" : "utf-8";
}

export function decoderFor(encoding: Encoding, options?: { fatal?: boolean; ignoreBOM?: boolean }): TextDecoder {
  return new TextDecoder((encoding === "utf-8-bom" ? "utf-8" : encoding) as Bun.Encoding, options);
}

/** Undefined for binary data. What is not Unicode is read as Windows-1252, which has a character for every byte. */
export function decode(bytes: Buffer): TextFile | undefined {
  const encoding = sniffEncoding(bytes);
  if (!encoding) return undefined;
  try {
    return { text: decoderFor(encoding, { fatal: true }).decode(bytes), encoding };
  } catch {
    if (encoding.startsWith("utf-16")) return undefined;
    return { text: decoderFor("windows-1252").decode(bytes), encoding: "windows-1252" };
  }
}

/** For where binary data is no reason to stop. */
export function decodeAny(bytes: Buffer): string {
  return decode(bytes)?.text ?? bytes.toString();
}

export function encode({ text, encoding }: TextFile): Buffer {
  switch (encoding) {
    case "utf-8":
      return Buffer.from(text);
    case "utf-8-bom":
      return Buffer.from(`\uFEFF${text}`);
    case "utf-16le":
      return Buffer.from(`\uFEFF${text}`, "utf16le");
    case "utf-16be":
      return Buffer.from(`\uFEFF${text}`, "utf16le").swap16();
    case "windows-1252":
      return encodeWindows1252(text);
  }
}

function encodeWindows1252(text: string): Buffer {
  const characters = decoderFor("windows-1252").decode(Uint8Array.from({ length: 256 }, (_, byte) => byte));
  const latin1 = text.replace(/\P{ASCII}/gu, (character) => {
    const byte = characters.indexOf(character);
    if (byte >= 0) return String.fromCharCode(byte);
    throw new Failure(`The file is not UTF-8, and its encoding cannot hold "${character}". Nothing was written.`, {
      fix: "Use an escape sequence or another character, or convert the file to UTF-8 first.",
    });
  });
  return Buffer.from(latin1, "latin1");
}

export function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}
