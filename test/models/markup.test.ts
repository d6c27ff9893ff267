import { expect, test } from "bun:test";
import { ReplyBuilder } from "../../src/models/reply.ts";
import { forAll } from "../support/index.ts";
import { TOOLS } from "./rig.ts";

function read(pieces: string[]) {
  const reply = new ReplyBuilder(TOOLS, new Set());
  for (const piece of pieces) reply.text(piece);
  return reply.finish().map((block) => {
    if (block.type === "call") return [block.name, block.malformed ? "malformed" : block.input];
    return block.type === "text" ? block.text : { reasoning: block.text };
  });
}

const json = (name: string, input: object) => JSON.stringify({ name, arguments: input });
const READ = json("Read", { file_path: "a" });
const A = ["Read", { file_path: "a" }];
const QWEN =
  "<function=Read>\n<parameter=file_path>\n12\n</parameter>\n<parameter=limit>\n5\n</parameter>\n</function>";
const TYPED = ["Read", { file_path: "12", limit: 5 }];
const TAGS = "x</tool_call></function></parameter>y";

const CASES: [string, string, unknown[]?][] = [
  ["a tagged call", `Hi\n<tool_call>\n${READ}\n</tool_call>\n`, ["Hi\n", A]],
  ["two calls", `<tool_call>${READ}</tool_call>\n<tool_call>${READ}</tool_call>`, [A, A]],
  ["a call with no closing tag", `<tool_call>${READ}`, [A]],
  ["Qwen's form", `<tool_call>\n${QWEN}\n</tool_call>`, [TYPED]],
  ["Qwen's form with no opener", `Ok ${QWEN}\n</tool_call>`, ["Ok ", TYPED]],
  ["Qwen's form with no parameters", "<function=Read>\n</function>", [["Read", {}]]],
  [
    "a value that keeps all but one newline a side",
    "<function=Write>\n<parameter=content>\n\n a\n\n</parameter>\n</function>",
    [["Write", { content: "\n a\n" }]],
  ],
  [
    "closing tags inside JSON",
    `<tool_call>${json("Write", { content: TAGS })}</tool_call>`,
    [["Write", { content: TAGS }]],
  ],
  [
    "closing tags inside a value",
    `<function=Write><parameter=content>${TAGS}</parameter></function>`,
    [["Write", { content: TAGS }]],
  ],
  ["bare JSON", ` ${READ}\n`, [A]],
  ["a bare list of calls", `[${READ}, ${READ}]`, [A, A]],
  ["cut JSON", '<tool_call>{"name":"Write","arguments":{"content":"ab', [["Write", "malformed"]]],
  ["cut bare JSON", '{"name":"Write","arguments":{"content":"ab', [["Write", "malformed"]]],
  ["a cut value", "<function=Write>\n<parameter=content>\nab", [["Write", "malformed"]]],
  ["reasoning, then a call", `<think>use <tool_call></think>\n\n${READ}`, [{ reasoning: "use <tool_call>" }, A]],
  ["reasoning that never ends", "<think>a</thi", [{ reasoning: "a</thi" }]],
  ["an invented result", `<tool_call>${READ}</tool_call>\n<tool_response>It worked</tool_response> Done`, [A]],
  ["a call after a fence", `\`\`\`\nx\n\`\`\`\n<tool_call>${READ}</tool_call>`, ["```\nx\n```\n", A]],
  ["a call in a fence", `Like so:\n\`\`\`xml\n<tool_call>${READ}</tool_call>\n\`\`\`\n`],
  ["a call in a longer fence", `\`\`\`\`\n\`\`\`\n${QWEN}\n\`\`\`\n\`\`\`\``],
  ["a call in a code span", `Write \`<tool_call>${READ}</tool_call>\` there.`],
  ["a tag in prose", "The <tool_call> tag is what Hermes uses, and <think> too."],
  ["JSON that is no call", '{"name":"Ada","arguments":{}}'],
  ["JSON that only shares a tool's name", '{"name":"Read","version":"1.0.0"}'],
  ["an answer that starts like a tag", "<thin"],
];

test.each(CASES.map(([name, text, blocks = [text]]) => [name, text, blocks] as const))(
  "%s reads the same however it is split",
  async (_, text, blocks) => {
    expect(read([text])).toEqual(blocks);
    await forAll(30, (random) => expect(read(random.split(text))).toEqual(blocks));
  },
);

test("text without a call comes through unchanged", async () => {
  const parts = ["a", " ", "\n", "<", ">", "`", "```", "~", "{", '"name"', "<tool_", "</tool_call>", "<function", "👍"];
  await forAll(500, (random) => {
    const text = `x${random.text(30, parts)}`;
    expect(read(random.split(text))).toEqual([text]);
  });
});
