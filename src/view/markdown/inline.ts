import { printable } from "../../platform/text.ts";
import type { Canvas } from "../canvas.ts";
import { webLink } from "../format.ts";
import { type Span, type Style, spansText } from "../line.ts";
import type { Alignment } from "../table.ts";
import { expandTabs } from "../wrap.ts";

export interface Element {
  type: string;
  props: {
    children?: Node[];
    href?: string;
    src?: string;
    alt?: string;
    start?: number;
    checked?: boolean;
    language?: string;
    align?: Alignment;
  };
}

export type Node = string | Element;

/** HTML stays as written, since `Vec<String>` is far more common in an answer than a tag. */
const OPTIONS = { noHtmlBlocks: true, noHtmlSpans: true, autolinks: true };
const DEEPEST = 24;
const EMPHASIS: Record<string, Style> = { strong: { bold: true }, em: { italic: true }, del: { strike: true } };

/** Bun's React output is a plain tree, and needs no React. */
export function parse(source: string): Node[] {
  return (Bun.markdown.react(source, undefined, OPTIONS) as unknown as Element).props.children ?? [];
}

/** All the text below some nodes, however deep. */
export function plainText(nodes: readonly Node[]): string {
  let text = "";
  const stack = nodes.toReversed();
  for (let node = stack.pop(); node !== undefined; node = stack.pop()) {
    if (typeof node === "string") text += node;
    else for (const child of node.props.children?.toReversed() ?? []) stack.push(child);
  }
  return text;
}

/** Inline nodes as rows of spans. A line break in the source is one on the screen. */
export function inlineRows(nodes: readonly Node[], canvas: Canvas, base: Style = {}): Span[][] {
  let row: Span[] = [];
  const rows = [row];

  function add(text: string, style: Style): void {
    for (const [index, part] of text.split("\n").entries()) {
      if (index > 0) {
        row = [];
        rows.push(row);
      }
      // An entity such as &#27; is a control character by now.
      if (part) row.push({ ...style, text: expandTabs(printable(part)) });
    }
  }

  function visit(node: Node, style: Style, depth: number): void {
    if (typeof node === "string" || depth > DEEPEST) {
      add(plainText([node]), style);
      return;
    }
    const { children = [], href, src, alt } = node.props;
    const target = (href ?? src)?.replaceAll("&amp;", "&");
    if (node.type === "br") add("\n", style);
    else if (node.type === "code") {
      const tick = canvas.color === false ? "`" : "";
      add(tick + plainText(children) + tick, { ...style, fg: "code" });
    } else if (target !== undefined) {
      const label = node.type === "img" ? [alt || "image"] : children;
      const link = webLink(target);
      for (const child of label) visit(child, { ...style, fg: "link", underline: !!link, link }, depth + 1);
      // Where a link leads is never hidden behind its words.
      if (target && plainText(label) !== target.replace(/^mailto:/, "")) add(` (${target})`, { fg: "faint", link });
    } else {
      const mark = node.type === "del" && canvas.color === false ? "~~" : "";
      for (const child of [mark, ...children, mark]) visit(child, { ...style, ...EMPHASIS[node.type] }, depth + 1);
    }
  }

  for (const node of nodes) visit(node, base, 0);
  return rows.filter((spans) => rows.length === 1 || spansText(spans) !== "");
}
