import { type Canvas, MIN_WIDTH, narrowed } from "../canvas.ts";
import { codeLines } from "../code.ts";
import { BLANK, indent, type Line, type Span, type Style, spaces, spansWidth } from "../line.ts";
import { type Cell, tableLines } from "../table.ts";
import { paragraphs, wrapWords } from "../wrap.ts";
import { type Element, inlineRows, type Node, parse, plainText } from "./inline.ts";

const BLOCK = /^(p|h[1-6]|ul|ol|pre|blockquote|table|hr)$/;
const LONGEST_RULE = 60;
/** A marker and the narrowest text after it. With less room, nesting is flattened. */
const NESTING_ROOM = MIN_WIDTH + 2;

/** One complete piece of Markdown. */
export function proseLines(source: string, canvas: Canvas): Line[] {
  return flow(parse(source), canvas, 0, true);
}

function isBlock(node: Node): node is Element {
  return typeof node !== "string" && BLOCK.test(node.type);
}

function elements(parent: Element | undefined): Element[] {
  return parent?.props.children?.filter((child) => typeof child !== "string") ?? [];
}

/** A tight list item holds its text with no paragraph around it. */
function flow(nodes: readonly Node[], canvas: Canvas, depth: number, spaced: boolean): Line[] {
  const blocks: Element[] = [];
  let run: Node[] | undefined;
  for (const node of nodes) {
    if (isBlock(node)) {
      blocks.push(node);
      run = undefined;
    } else if (run) run.push(node);
    else {
      run = [node];
      blocks.push({ type: "p", props: { children: run } });
    }
  }
  return blocks.flatMap((block, index) => {
    const lines = blockLines(block, canvas, depth);
    const hugs = depth > 0 && (block.type === "ul" || block.type === "ol");
    return spaced && index > 0 && !hugs ? [BLANK, ...lines] : lines;
  });
}

function blockLines(block: Element, canvas: Canvas, depth: number): Line[] {
  const { children = [], language } = block.props;
  const text = (style?: Style): Line[] =>
    inlineRows(children, canvas, style).flatMap((row) => wrapWords(row, canvas.width));
  if (block.type === "p") return text();
  if (block.type === "hr")
    return [{ spans: [{ text: "─".repeat(Math.min(canvas.width, LONGEST_RULE)), fg: "border" }] }];
  if (block.type === "h1") return text({ bold: true, underline: true, fg: "accent" });
  if (block.type === "h2") return text({ bold: true, fg: "accent" });
  if (block.type.startsWith("h")) return text({ bold: true });
  if (block.type === "table") return table(block, canvas);
  if (block.type === "pre") return codeLines(plainText(children), language, canvas);
  if (canvas.width < NESTING_ROOM) return paragraphs(plainText(children), canvas.width);
  if (block.type !== "blockquote") return list(block, canvas, depth);
  const bar: Span[] = [{ text: "│ ", fg: "border" }];
  return indent(flow(children, narrowed(canvas, 2), depth, true), bar, bar);
}

function list(block: Element, canvas: Canvas, depth: number): Line[] {
  return elements(block).flatMap((item, index) => {
    const { checked, children = [] } = item.props;
    const bullet = block.type === "ol" ? `${(block.props.start ?? 1) + index}. ` : depth % 2 === 0 ? "• " : "◦ ";
    const marker: Span[] = [{ text: checked !== undefined && block.type === "ul" ? "" : bullet, fg: "dim" }];
    if (checked !== undefined) marker.push(checked ? { text: "✓ ", fg: "success" } : { text: "○ ", fg: "dim" });
    const hang = spansWidth(marker);
    if (canvas.width - hang < MIN_WIDTH)
      return wrapWords(
        [...marker, ...inlineRows([plainText(children).replaceAll("\n", " ")], canvas).flat()],
        canvas.width,
      );
    const loose = elements(item).some(({ type }) => type === "p");
    const body = flow(children, narrowed(canvas, hang), depth + 1, loose);
    // Markers and nesting are part of what a list copies as.
    return indent(body.length > 0 ? body : [BLANK], marker, [spaces(hang)]).map((line) =>
      line.joiner === undefined && line.gutter === hang ? { ...line, gutter: 0 } : line,
    );
  });
}

function table(block: Element, canvas: Canvas): Line[] {
  const [header, ...rows] = elements(block).flatMap(elements).map(elements);
  const cells = (row: Element[]): Cell[] =>
    row.map(({ props }) =>
      inlineRows(props.children ?? [], canvas)
        .flat()
        .map((span) => ({ ...span, text: span.fg === "code" ? span.text : span.text.replace(/<br ?\/?>/g, " ") })),
    );
  const align = header?.map(({ props }) => props.align);
  return tableLines({ header: header && cells(header), rows: rows.map(cells), align }, canvas.width);
}
