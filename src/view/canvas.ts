import type { Line, Span } from "./line.ts";

/** Colours code without making anyone wait. */
export interface Highlighter {
  /** Rises whenever more lines have been coloured. */
  readonly version: number;
  /**
   * The spans of as many leading lines as are ready; work starts on the rest.
   * Returns nothing for code that will stay plain.
   */
  highlight(language: string, lines: readonly string[]): Span[][] | undefined;
}

/** What anything is drawn for. */
export interface Canvas {
  width: number;
  /** The columns that margins have taken from the screen's width. */
  inset?: number;
  /** False under NO_COLOR: marks stand in for colour. */
  color?: boolean;
  /** The folder that relative paths link into. Without it they are not links. */
  root?: string;
  highlighter?: Highlighter;
}

/** Narrower than this, lines are laid out at this width. */
export const MIN_WIDTH = 8;

export function narrowed(canvas: Canvas, columns: number): Canvas {
  return { ...canvas, width: Math.max(MIN_WIDTH, canvas.width - columns), inset: (canvas.inset ?? 0) + columns };
}

/** Draws, and reports whether all the code in the drawing has its colours. */
export function drawWatched<Drawn>(canvas: Canvas, draw: (canvas: Canvas) => Drawn): { drawn: Drawn; ready: boolean } {
  const { highlighter } = canvas;
  if (!highlighter) return { drawn: draw(canvas), ready: true };
  let ready = true;
  const watcher: Highlighter = {
    version: highlighter.version,
    highlight(language, lines) {
      const spans = highlighter.highlight(language, lines);
      if (spans && spans.length < lines.length) ready = false;
      return spans;
    },
  };
  const drawn = draw({ ...canvas, highlighter: watcher });
  return { drawn, ready };
}

/** Lines of which the first `final` will not change again. */
export interface Layout {
  lines: Line[];
  final: number;
}
