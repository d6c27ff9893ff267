import type { ImageBlock } from "../protocol/content.ts";
import { Failure } from "../protocol/problem.ts";

/** Hosted models scale anything larger down, so more pixels would only cost time. */
const MAX_EDGE = 1568;
/** Every later request carries the image again. */
const MAX_BYTES = 1_000_000;
/** A small file can hold a vast canvas, and each pixel takes four bytes once decoded. */
const MAX_MEGAPIXELS = 120;

export interface FittedImage {
  block: ImageBlock;
  dimensions: { originalWidth: number; originalHeight: number; displayWidth: number; displayHeight: number };
}

/** Makes an image one that every model server takes: a sound PNG or JPEG of modest size. */
export async function fitImage(bytes: Uint8Array): Promise<FittedImage> {
  const { width, height, format } = await new Bun.Image(bytes).metadata();
  if (width * height > MAX_MEGAPIXELS * 1e6) throw new Failure(`it has over ${MAX_MEGAPIXELS} million pixels`);
  // Always decoded, since one damaged image in the history would fail every later request.
  const scaled = (): Bun.Image =>
    new Bun.Image(bytes).resize(MAX_EDGE, MAX_EDGE, { fit: "inside", withoutEnlargement: true });
  const png = format === "jpeg" ? undefined : await scaled().png().buffer();
  const isPng = png !== undefined && png.length <= MAX_BYTES;
  const fitted = isPng ? png : await scaled().jpeg({ quality: 80 }).buffer();
  const shown = await new Bun.Image(fitted).metadata();
  return {
    block: { type: "image", mediaType: isPng ? "image/png" : "image/jpeg", data: fitted.toString("base64") },
    dimensions: {
      originalWidth: width,
      originalHeight: height,
      displayWidth: shown.width,
      displayHeight: shown.height,
    },
  };
}
