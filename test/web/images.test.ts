import { expect } from "bun:test";
import { pngOf } from "../tools/samples.ts";
import { browserTests, PHONE } from "./support.ts";

const browse = browserTests();

const choose = (page, name, mimeType, buffer) => page.locator("#image-file").setInputFiles({ name, mimeType, buffer });

browse(
  "a chosen and a pasted image reach the model, scaled, unless their tag is deleted",
  { script: ["Two pictures."] },
  async ({ app, page, draft, press, sees, texts, errors }) => {
    await choose(page, "unwanted.png", "image/png", await pngOf(5, 5));
    await draft.fill("Compare");
    await choose(page, "wide.png", "image/png", await pngOf(3136, 20));
    await draft.evaluate(
      (field, bytes) => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File([new Uint8Array(bytes)], "image.png", { type: "image/png" }));
        field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
      },
      [...(await pngOf(7, 7))],
    );
    await press("Send");
    await sees("Two pictures.");
    const sent = [...JSON.stringify(app.server.requests[0].body).matchAll(/iVBOR[\w+/=]+/g)];
    const sizes = await Promise.all(sent.map(([data]) => new Bun.Image(Buffer.from(data, "base64")).metadata()));
    expect(sizes.map(({ width }) => width)).toEqual([1568, 7]);
    expect(await texts(".prompt > p")).toEqual(["Compare [Attached image 2] [Attached image 3]"]);
    expect(errors).toEqual([]);
  },
);

browse(
  "a file that is no image, a damaged one and one lost in a reload are refused, and the draft stays",
  { device: PHONE },
  async ({ app, page, draft, press, sees }) => {
    await choose(page, "notes.txt", "text/plain", Buffer.from("x"));
    await sees("notes.txt is not a PNG");
    await choose(page, "broken.png", "image/png", Buffer.from("not a picture"));
    await press("Send");
    await sees("An image cannot be read");
    await page.reload();
    await press("Send");
    await sees("no longer holds [Attached image 1]");
    expect([(await draft.inputValue()).trim(), app.server.requests]).toEqual(["[Attached image 1]", []]);
  },
);
