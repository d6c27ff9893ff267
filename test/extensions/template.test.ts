import { expect, test } from "bun:test";
import { Filler, segmentsOf } from "../../src/extensions/skills/template.ts";
import { splitWords } from "../../src/platform/text.ts";
import { forAll } from "../support/index.ts";

const filler = (args: string, names: string[] = []) =>
  new Filler({ args, names, variables: { CLAUDE_SKILL_DIR: "/a b" } });

function output(template: string, args: string): string {
  const { setup, command } = filler(args).command(template);
  return Bun.spawnSync(["bash", "-c", `${setup}; ${command}`], { env: { PATH: process.env.PATH } }).stdout.toString();
}

test("placeholders count from 0, missing ones stay, and values are not filled in again", () => {
  const template = "$ARGUMENTS|$0|$ARGUMENTS[1]|$2|$who|$whom|$HOME|$CLAUDE_SKILL_DIR";
  expect(filler('"a $1" $&', ["who"]).text(template)).toBe('"a $1" $&|a $1|$&|$2|a $1|$whom|$HOME|/a b');
});

test("only a ! after whitespace, or a fence tagged with one, is a command", () => {
  const commands = segmentsOf("a!`no` !`one`\n```!\ntwo\nlines\n```\n```sh\nno\n```").filter(
    ({ kind }) => kind === "command",
  );
  expect(commands.map(({ text }) => text)).toEqual(["one", "two\nlines"]);
});

test("a program's own $1 is left alone", () => {
  expect(output("echo x y | awk '{print $1}'; echo $CLAUDE_SKILL_DIR", "a b")).toBe("x\n/a b\n");
});

test("whatever the arguments hold, a command gets them as they are", () =>
  forAll(25, (random) => {
    const pieces = ["a", " ", "'", '"', "$(echo no)", "`echo no`", ";", "\n", "*", "\\", "$0", "-n", "#", "|"];
    const args = `x${Array.from({ length: 6 }, () => random.pick(pieces)).join("")}`;
    const words = splitWords(args);
    const expected = [...words, args, words[0]].map((word) => `<${word}>`).join("");
    expect(output(`printf '<%s>' $ARGUMENTS "$ARGUMENTS" $0`, args)).toBe(expected);
  }));
