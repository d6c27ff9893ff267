import { expect, test } from "bun:test";
import { applyPatch, formatPatch, structuredPatch } from "diff";
import { decode, type Encoding, encode, withLf } from "../../src/platform/encoding.ts";
import { fileChange } from "../../src/workspace/files/change.ts";
import { LineIndex } from "../../src/workspace/files/line-index.ts";
import { applyChunks } from "../../src/workspace/files/patch.ts";
import { parsePatch } from "../../src/workspace/files/patch-format.ts";
import { replaceText } from "../../src/workspace/files/replace.ts";
import { rewritten } from "../../src/workspace/files/splice.ts";
import { forAll } from "../support/random.ts";

const PARTS = ["a", "b", " ", "\t", "\n", "\r\n", "\rx", "é", "“", "$&"];
const ENCODINGS: Encoding[] = ["utf-8", "utf-8-bom", "utf-16le", "utf-16be", "windows-1252"];

test("any bytes that read as text are written back the same", () =>
  forAll(2000, (random) => {
    const mark = random.pick([
      [],
      [0xef, 0xbb, 0xbf],
      [0xff, 0xfe],
      [0xfe, 0xff],
      [0xef, 0xbb, 0xbf, 0xef, 0xbb, 0xbf],
    ]);
    const bytes = Buffer.from([...mark, ...random.list(12, () => random.int(1, random.chance() ? 127 : 255))]);
    const file = decode(bytes);
    if (file) expect(encode(file)).toEqual(bytes);
    else expect(mark).toHaveLength(2);
  }));

test("bytes outside an edit never change", () =>
  forAll(2000, (random) => {
    const encoding = random.pick(ENCODINGS);
    const [head, tail] = [`é${random.text(20, PARTS)}`, random.text(20, PARTS)];
    const [old, next] = [`<${random.text(8, PARTS)}>`, withLf(`[${random.text(8, PARTS)}]`)];
    const file = decode(encode({ text: head + old + tail, encoding }));
    if (!file) throw new Error("Not read as text");
    const { text } = replaceText(file.text, { old_string: withLf(old), new_string: next });
    const middle = text.slice(head.length, text.length - tail.length);
    expect(withLf(middle)).toBe(next);
    expect(encode({ ...file, text })).toEqual(encode({ text: head + middle + tail, encoding }));
  }));

test("a loose match changes only the line that was meant", () =>
  forAll(500, (random) => {
    const depths = Array.from({ length: 8 }, () => random.int(1, 3));
    const real = depths.map((depth, index) => `${"\t".repeat(depth)}say(‘${index}’)${random.pick(["", " "])}`);
    const endings = depths.map(() => random.pick(["\n", "\r\n"]));
    const sent = depths.map((depth, index) => `${"    ".repeat(depth)}say('${index}')`);
    const changed = random.int(2, 5);
    const shout = (line: string, index: number) => (index === changed ? line.replace("say", "shout").trimEnd() : line);
    const { text } = replaceText(real.map((line, index) => line + endings[index]).join(""), {
      old_string: sent.slice(2, 6).join("\n"),
      new_string: sent.map(shout).slice(2, 6).join("\n"),
    });
    expect(text).toBe(real.map((line, index) => shout(line, index) + endings[index]).join(""));
  }));

test("writing a file's own text back changes nothing", () =>
  forAll(500, (random) => {
    const text = random.text(30, PARTS);
    expect(rewritten(text, withLf(text))).toBe(text);
  }));

test("a change's hunks turn the old text into the new", () =>
  forAll(1000, (random) => {
    const part = (most: number) => random.text(most, ["a\n", "b\n", "\n", "c"]);
    const [head, middle, tail] = [part(10), part(10), part(10)];
    const [before, after] = [head + part(3) + middle + part(3) + tail, head + part(3) + middle + part(3) + tail];
    const { hunks } = fileChange("f", before, after);
    const patch = { oldFileName: "f", newFileName: "f", oldHeader: "", newHeader: "", hunks };
    expect(applyPatch(before, patch)).toBe(after);
    for (const { oldStart, lines } of hunks) {
      const first = lines.find((line) => /^[ -]/.test(line));
      if (first) expect(before.split("\n")[oldStart - 1]).toBe(first.slice(1));
    }
  }));

test("a huge change is counted, and not drawn", () => {
  const lines = (word: string) =>
    Array.from({ length: 100_000 }, (_, index) => `${index % 2 ? word : "same"} ${index}\n`).join("");
  expect(fileChange("f", lines("old"), lines("new"))).toEqual({
    path: "f",
    kind: "modified",
    added: 50_000,
    removed: 50_000,
    hunks: [],
  });
});

test("a patch made from two texts turns the first into the second", () =>
  forAll(500, (random) => {
    const lines = Array.from({ length: 30 }, (_, index) => `line ${index}\n`);
    const after = lines
      .map((line) => (random.chance(0.15) ? random.pick(["", `${line}added\n`, "other\n"]) : line))
      .join("");
    const unified = formatPatch(structuredPatch("f", "f", lines.join(""), after, "", "", { context: 2 }));
    if (!unified.includes("@@")) return;
    const [file] = parsePatch(
      `*** Begin Patch\n*** Update File: f\n${unified.slice(unified.indexOf("@@"))}*** End Patch`,
    );
    const ending = random.pick(["\n", "\r\n"]);
    const { text } = applyChunks("f", lines.join("").replaceAll("\n", ending), file?.chunks ?? []);
    expect(text).toBe(after.replaceAll("\n", ending));
  }));

test("the index of lines finds the run that trying every line finds", () =>
  forAll(500, (random) => {
    const line = () => random.pick(["a", "a", "b", ""]);
    const [lines, wanted, from] = [random.list(30, line), [line(), ...random.list(3, line)], random.int(0, 20)];
    const first = lines.findIndex((_, start) => start >= from && wanted.every((one, at) => lines[start + at] === one));
    expect(new LineIndex(lines).find(wanted, from)).toBe(first);
  }));
