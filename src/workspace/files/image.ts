import { fitImage } from "../../platform/image.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import type { Reading } from "./read.ts";

export async function readImage(bytes: Uint8Array, name: string): Promise<Reading> {
  const { block, dimensions } = await fitImage(bytes).catch((error: unknown) => {
    throw new Failure(`${name} cannot be read as an image: ${toProblem(error).message}`, {
      fix: "If it is sound, convert it to PNG or JPEG and read that.",
    });
  });
  const size = `${dimensions.originalWidth}×${dimensions.originalHeight}`;
  const shown = `${dimensions.displayWidth}×${dimensions.displayHeight}`;
  return {
    content: [{ type: "text", text: `Image, ${size}${shown === size ? "" : `, shown at ${shown}`}` }, block],
    summary: size,
    data: { type: "image", file: { type: block.mediaType, originalSize: bytes.length, dimensions } },
  };
}
