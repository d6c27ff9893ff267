import { describe, expect, test } from "bun:test";
import { graphemes } from "../../src/frontends/tui/editing/boundaries.ts";
import { Editor } from "../../src/frontends/tui/editing/editor.ts";
import { Field } from "../../src/frontends/tui/editing/field.ts";
import { rowsAround } from "../../src/frontends/tui/editing/rows.ts";
import { Vim } from "../../src/frontends/tui/editing/vim.ts";
import { TAG } from "../../src/frontends/tui/prompt/attachments.ts";
import { spansWidth, toText } from "../../src/view/line.ts";
import { forAll } from "../support/index.ts";

/** In these texts, `|` is the caret. */
function editorAt(marked: string) {
  const editor = new Editor(marked.replace("|", ""), TAG);
  editor.caret = marked.indexOf("|");
  return editor;
}

const shown = ({ text, caret }: Editor) => `${text.slice(0, caret)}|${text.slice(caret)}`;
const key = (stroke: string) => ({ stroke, text: graphemes(stroke).length === 1 ? stroke : "" });
const PARTS = [..."ab  \n\t_.你", "👍🏽", "e\u0301", "👨‍👩‍👧"];

describe("readline keys", () => {
  test.each([
    ["one two|", "ctrl+w", "one |"],
    ["src/app.ts|", "alt+backspace", "src/app.|"],
    ["a\nb|c", "ctrl+a", "a\n|bc"],
    ["a|b\nc", "ctrl+e", "ab|\nc"],
    ["a\nb|c", "ctrl+u", "a\n|c"],
    ["a\n|c", "ctrl+u", "a|c"],
    ["a|b\nc", "ctrl+k ctrl+k", "a|c"],
    ["one| two", "ctrl+k ctrl+a ctrl+y", " two|one"],
    ["|één twee", "alt+f alt+d", "één|"],
    ["你好👍🏽|", "backspace", "你好|"],
    ["|👨‍👩‍👧x", "delete", "|x"],
    ["e\u0301|", "left", "|e\u0301"],
    ["see [Image #1]|", "backspace", "see |"],
    ["|[Pasted text #2 +9 lines]!", "right", "[Pasted text #2 +9 lines]|!"],
    ["|", "a b space c ctrl+_", "ab|"],
    ["one|", "ctrl+u ctrl+_ alt+_", "|"],
  ])("%j, %s", (before, keys, after) => {
    const editor = editorAt(before);
    for (const stroke of keys.split(" ")) editor.press(key(stroke === "space" ? " " : stroke));
    expect(shown(editor)).toBe(after);
  });

  test("the caret never splits a grapheme, and undo leads back to the start", () =>
    forAll(100, (random) => {
      const start = random.text(20, PARTS);
      const editor = new Editor(start);
      const strokes = "left right backspace delete ctrl+w alt+b alt+f alt+d ctrl+k ctrl+u ctrl+y home end x".split(" ");
      for (let step = 0; step < 30; step++) {
        editor.press(key(random.pick(strokes)));
        const { text, caret } = editor;
        expect([...graphemes(text.slice(0, caret)), ...graphemes(text.slice(caret))]).toEqual(graphemes(text));
      }
      for (let step = 0; step < 30; step++) editor.undo();
      expect(editor.text).toBe(start);
    }));
});

describe("a field on the screen", () => {
  test("wrapping keeps every character, within the width, with the cursor in view", () =>
    forAll(200, (random) => {
      const field = new Field(random.text(80, PARTS));
      const width = random.int(6, 30);
      for (let steps = random.int(0, 60); steps > 0; steps--) field.press(key("left"));
      const { rows } = rowsAround(field.text, field.caret, width, 1000);
      expect(rows.map(({ from, to }) => field.text.slice(from, to)).join("")).toBe(field.text.replaceAll("\n", ""));
      const { lines, cursor } = field.render({ lead: [{ text: "> " }], width, maxRows: 4 });
      expect(Math.max(...lines.map(({ spans }) => spansWidth(spans)))).toBeLessThan(width);
      expect(lines[cursor?.row ?? -1]).toBeDefined();
      expect(cursor?.column).toBeLessThan(width);
    }));

  test("a long draft scrolls only when the caret leaves the view", () => {
    const field = new Field("1\n2\n3\n4\n5");
    const draw = () => toText(field.render({ lead: [{ text: "> " }], width: 20, maxRows: 3 }).lines);
    expect(draw()).toBe("↑ 3\n  4\n  5");
    for (const expected of ["↑ 3\n  4\n  5", "↑ 3\n  4\n  5", "↑ 2\n  3\n↓ 4", "> 1\n  2\n↓ 3"]) {
      field.moveRow(-1);
      expect(draw()).toBe(expected);
    }
    expect(field.moveRow(-1)).toBe(false);
  });
});

describe("vim's normal and visual modes", () => {
  test.each([
    ["|one two.three", "ww", "one two|.three"],
    ["|one two.three x", "2W", "one two.three |x"],
    ["|one two", "e", "on|e two"],
    ["one tw|o", "bb", "|one two"],
    ["|one two", "$", "one tw|o"],
    ["|one two", "dw", "|two"],
    ["|one two three", "d2w", "|three"],
    ["one |two\nthree", "dw", "one| \nthree"],
    ["|one two", "cwsix⎋", "si|x two"],
    ["|one two", "cwsix⎋w.", "six si|x"],
    ["a\n|b\nc", "dd", "a\n|c"],
    ["a\n|b", "dd", "|a"],
    ["|a\nb\nc", "2dd", "|c"],
    ["|a\nb\nc", "dG", "|"],
    ["|a\nb", "yyjp", "a\nb\n|a"],
    ["|ab", "xp", "b|a"],
    ["|👍🏽b", "x", "|b"],
    ["|one two", "dwu", "|one two"],
    ["|a,b,c", "dt,", "|,b,c"],
    ["|a,b,c", "2f,D", "a,|b"],
    ['say "h|i" now', 'ci"yo⎋', 'say "y|o" now'],
    ["f(a, (b), |c)", "di(", "f(|)"],
    ["one t|wo three", "daw", "one |three"],
    ["|a\n  b", "J", "a| b"],
    ["|ab", "~rz", "A|z"],
    ["|a", "ob⎋Oc⎋", "a\n|c\nb"],
    ["a\nb\n|c", "ggA!⎋", "a|!\nb\nc"],
    ["|one two", "ved", "| two"],
    ["one tw|o", "vbcsix⎋", "one si|x"],
    ["a|👍🏽b", "vx", "a|b"],
    ["a\n|b\nc\nd", "Vjd", "a\n|d"],
    ["|a\nb", "vVyjp", "a\nb\n|a"],
    ["o|ne two", "viwywviwp", "one |one"],
    ["ab|cde", "vlohd", "a|e"],
    ["|ab\ncd", "vjr-", "|--\n-d"],
    ["|one two", "v2l~", "|ONE two"],
    ["|one two", "ve⎋x", "on| two"],
    ["|one two", "vevx", "on| two"],
  ])("%j, %s", (before, keys, after) => {
    const editor = editorAt(before);
    const vim = new Vim(editor);
    vim.mode = "normal";
    for (const typed of keys) {
      const pressed = key(typed === "⎋" ? "escape" : typed);
      if (!vim.press(pressed)) editor.press(pressed);
    }
    expect(shown(editor)).toBe(after);
  });

  test("any keys leave the caret inside well-formed text", () =>
    forAll(200, (random) => {
      const editor = new Editor(random.text(20, PARTS));
      const vim = new Vim(editor);
      for (let step = 0; step < 60; step++) {
        vim.press(key(random.pick([...'hjklwbeWBE0^$gGfFtTdcyxXDCpPJ~ru.2vVia("o', "escape", "escape"])));
        expect(editor.caret).toBeWithin(0, editor.text.length + 1);
        expect(editor.text.slice(0, editor.caret).isWellFormed()).toBe(true);
      }
    }));
});
