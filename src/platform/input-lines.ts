import { Failure } from "../protocol/problem.ts";

const NEWLINE = 10;
/** Room for several images. */
const MAX_MEGABYTES = 50;

/** Standard input's lines that hold something. One past the limit is dropped, and a `Failure` takes its place. */
export async function* inputLines(): AsyncGenerator<string | Failure, void> {
  let pieces: Uint8Array[] = [];
  let size = 0;

  function* add(piece: Uint8Array): Generator<Failure> {
    const fitted = size <= MAX_MEGABYTES * 1e6;
    size += piece.length;
    if (size <= MAX_MEGABYTES * 1e6) return void pieces.push(piece);
    pieces = [];
    if (fitted)
      yield new Failure(`The line is over ${MAX_MEGABYTES} MB.`, { fix: "Send a file's path, not its text." });
  }
  function* finish(): Generator<string> {
    const line = new TextDecoder().decode(Buffer.concat(pieces)).trim();
    pieces = [];
    size = 0;
    if (line) yield line;
  }

  for await (const chunk of Bun.stdin.stream()) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      yield* add(chunk.subarray(start, end));
      yield* finish();
      start = end + 1;
    }
    yield* add(chunk.subarray(start));
  }
  yield* finish();
}
