import type { Files } from "../../../test/support/index.ts";

/** The kinds of text, each by its nth piece. */
export const SHAPES = {
  code: (index: number): string => `  const total${index} = items.reduce((sum, item) => sum + item.price, ${index});\n`,
  line: (index: number): string => `word${index} `,
  word: (index: number): string => index.toString(36),
  tiny: (index: number): string => `${index % 10}\n`,
  unicode: (index: number): string => `合計 ${index} は正しい。Größe, naïve, ελληνικά, 👩‍👩‍👧 e\u0301\n`,
  fence: (index: number): string => (index === 0 ? "```ts\n" : `const total${index} = sum(items, ${index});\n`),
  list: (index: number): string => `- Item **${index}**\n`,
  table: (index: number): string => (index === 0 ? "\n| A | B |\n| - | - |\n" : `| ${index} | some words |\n`),
  markdown: (index: number): string => `## Part ${index}\n\nA **bold** [link](a.md), \`code\`.\n\n- one\n- two\n\n`,
};

export type Shape = keyof typeof SHAPES;

/** Every text ends with this, so that a check can tell that all of it came through. */
export const END = "THE-END";

export function textOf(shape: Shape, length: number): string {
  let text = "Start\n";
  for (let index = 0; text.length < length; index++) text += SHAPES[shape](index);
  return `${text}\n${END}`;
}

export function listOf<Item>(count: number, item: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => item(index));
}

export function filesOf(count: number, file: (index: number) => [path: string, content: string]): Files {
  return Object.fromEntries(listOf(count, file));
}

/** A project's source, twenty files to a folder. */
export function sourceFiles(count: number): Files {
  return filesOf(count, (index) => [
    `src/m${Math.floor(index / 20)}/f${index}.ts`,
    `export const value${index} = 1;\n`,
  ]);
}

/** For a home folder. */
export function skillFiles(count: number): Files {
  return filesOf(count, (index) => [
    `.chanto/skills/s${index}/SKILL.md`,
    `---\nname: s${index}\ndescription: Does job ${index}\n---\nStep ${index}.\n`,
  ]);
}

/** For a home folder. */
export function memoryFiles(count: number): Files {
  return filesOf(count, (index) => [
    `.chanto/memory/m${index}.md`,
    `---\nname: m${index}\ndescription: Fact ${index}\n---\nIt is so.\n`,
  ]);
}
