import { constants, inflateSync } from "node:zlib";
import { Failure } from "../../protocol/problem.ts";

const MAX_STREAM_BYTES = 100_000_000;
/** The most that deflate can shrink anything. */
const BEST_RATIO = 1032;
const MAX_LAYERS = 4;
const DICTIONARY_BYTES = 2000;

/** pdf.js unpacks a stream whole, however large it turns out. Pictures and attachments are never unpacked for text. */
export function refuseVastStreams(pdf: Buffer): void {
  for (let at = pdf.indexOf("stream"); at >= 0; at = pdf.indexOf("stream", at + 1)) {
    const opening = /^stream[ \t]*(?:\r\n?|\n)/.exec(pdf.toString("latin1", at, at + 16));
    if (!opening) continue;
    const close = pdf.indexOf("endstream", at);
    const end = close < 0 ? pdf.length : close;
    const before = pdf.toString("latin1", Math.max(0, at - DICTIONARY_BYTES), at);
    const dictionary = before.slice(Math.max(0, before.lastIndexOf(" obj")));
    const isText = !/\/Subtype\s*\/Image|\/Type\s*\/EmbeddedFile/.test(dictionary);
    const layers = Math.min(MAX_LAYERS, dictionary.split("/Fl").length - 1);
    if (isText && isVast(pdf.subarray(at + opening[0].length, end), layers))
      throw new Failure(`The PDF has a part that unpacks to over ${MAX_STREAM_BYTES / 1e6} MB.`, {
        fix: "Extract its text with `pdftotext`.",
      });
    at = end + "end".length;
  }
}

function isVast(packed: Buffer, layers: number): boolean {
  if (layers === 0 || packed.length * BEST_RATIO ** layers <= MAX_STREAM_BYTES) return false;
  try {
    const options = { maxOutputLength: MAX_STREAM_BYTES, finishFlush: constants.Z_SYNC_FLUSH };
    return isVast(inflateSync(packed, options), layers - 1);
  } catch (error) {
    // What is only damaged is left to pdf.js.
    return (error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE";
  }
}
