import type { Canvas } from "../../view/canvas.ts";
import { footerLines, modeColor, queueLines, todoLines } from "../../view/chrome.ts";
import { phrase } from "../../view/format.ts";
import { BLANK, type Line, type Span } from "../../view/line.ts";
import { workingLine } from "../../view/working.ts";
import type { Controls } from "./controls.ts";
import { MENU_ROWS, menuLines, menuRow } from "./menu.ts";
import { bottomOf, clamp, type Panel, rule, selectedStyle, stack } from "./panel.ts";
import { TAG } from "./prompt/attachments.ts";
import { HistorySearch } from "./prompt/history-search.ts";
import { shortcutLines } from "./prompt/shortcuts.ts";
import type { Ui } from "./ui.ts";

/** Everything below the transcript. */
export interface Dock {
  /** To-dos, what the turn waits for, and queued messages. */
  progress: Line[];
  /** A dialog, the prompt, or both. */
  input: Panel;
  /** A list that opens from the prompt, in at most this many rows. */
  menu(room: number): Line[];
  footer: Line[];
  /** Whether a spinner or a clock is running. */
  moving: boolean;
}

const PLACEHOLDER = "Ask, or / commands, @ files, ? keys";
const SIGILS: Record<string, string> = { "!": "runs in your shell", "#": "saves a note" };

export function dock(ui: Ui, controls: Controls, canvas: Canvas, flash: string | undefined): Dock {
  const { width } = canvas;
  const { height } = ui.screen;
  const { status, transcript, shown, viewed, queued } = ui.session;
  const { dialogs, work, search } = controls;
  const { dialog } = dialogs;
  const footer = [
    ...footerLines(status, { width, speed: transcript.progress.speed }),
    ...work.render(dialog !== undefined),
  ];
  const working = workingLine(shown.progress, {
    width,
    now: Date.now(),
    animations: ui.settings.animations,
    escape: viewed && "esc goes back",
  });
  const todos = todoLines(status.todos, width, { expanded: controls.showsAllTodos }).slice(0, height / 2);
  const progress = stack(
    !dialog && !viewed && (!status.quiet || controls.showsAllTodos) && todos,
    !dialog && working,
    queueLines(queued, width),
  ).lines;
  const notice = noticeOf(ui, controls, flash);
  const menu = (room: number): Line[] => menuOf(ui, controls, canvas, Math.max(1, room));
  if (!dialog) return { progress, input: promptBox(ui, controls, canvas, notice), menu, footer, moving: !!working };

  const focused = dialogs.inFront && !search;
  const reminder: Span = { text: `${search ? "esc" : "send or clear this"} to answer above`, fg: "warning" };
  const box = focused
    ? stack(rule(width, "border", controls.dictating.label))
    : promptBox(ui, controls, canvas, reminder);
  // A few rows of the transcript stay in view, where there is room.
  const spare = ui.screen.rows - box.lines.length - progress.length - footer.length - 2;
  const panel = dialog.render(canvas, spare - clamp(spare - 24, 0, Math.floor(height / 4)), focused);
  const input = stack(rule(width, "warning", undefined, notice), focused ? panel : panel.lines, box);
  return { progress, input, menu, footer, moving: false };
}

/** The dock in at most `rows` rows. What is typed into goes last. */
export function fitDock({ progress, input, footer }: Dock, rows: number): Panel {
  const whole = stack(BLANK, progress, input, footer);
  if (whole.lines.length <= rows) return whole;
  if (input.lines.length < rows) return bottomOf(stack(progress, input, footer.slice(0, 1)), rows);
  const end = Math.max(rows, input.cursor ? input.cursor.row + 1 : input.lines.length - 1);
  return bottomOf({ ...input, lines: input.lines.slice(0, end) }, rows);
}

function noticeOf(ui: Ui, { viewport }: Controls, flash: string | undefined): Span | undefined {
  if (flash) return phrase(flash, { fg: "dim" });
  if (viewport.following) return undefined;
  return { text: `↓ more below · ${ui.keymap.keysFor("scroll:bottom") ?? "scroll down"}`, fg: "accent" };
}

function promptBox(ui: Ui, { prompt, search, work, dictating }: Controls, canvas: Canvas, notice?: Span): Panel {
  const { width } = canvas;
  const { status, viewed } = ui.session;
  if (search) {
    const history = search instanceof HistorySearch;
    const lead: Span[] = [{ text: history ? "History: " : "Find: ", fg: "accent", bold: true }];
    const outcome = !history && search.outcome;
    const keys = `${history ? "↑↓ choose · enter takes it" : "↑ older · ↓ newer"} · esc closes`;
    return stack(
      rule(width, "accent", dictating.label, outcome ? { text: outcome, fg: "warning" } : history ? notice : undefined),
      search.field.render({ lead, width, maxRows: 1 }),
      rule(width, "accent", { text: keys, fg: "faint" }),
    );
  }
  const { text } = prompt.field;
  const sigil = SIGILS[text.charAt(0)];
  const frame = text.startsWith("!") ? "warning" : modeColor(status.mode);
  const suggestion = status.suggestion && `${phrase(status.suggestion).text}  (tab)`;
  const addressee = viewed && phrase(viewed.invitation).text;
  const selection = prompt.vim?.selection;
  const field = prompt.field.render({
    lead: [{ text: "> ", fg: frame === "border" ? "accent" : frame, bold: true }],
    width,
    maxRows: clamp(Math.floor(ui.screen.height / 3), 1, 15),
    ghost: text
      ? phrase(prompt.completion.argumentHint ?? "").text
      : dictating.keys
        ? ""
        : addressee || suggestion || PLACEHOLDER,
    marks: [[TAG, { fg: "accent" }]],
    selected: selection && { from: selection[0], to: selection[1], style: selectedStyle(canvas) },
  });
  const label = [prompt.vim?.label, dictating.keys, sigil ?? (text && viewed && `to ${viewed.agent.name}`)]
    .filter(Boolean)
    .join(" · ");
  return stack(
    rule(width, frame, dictating.label, notice),
    work.index < 0 ? field : field.lines,
    rule(width, frame, label ? { text: label, fg: sigil ? "warning" : "dim" } : undefined),
  );
}

function menuOf(ui: Ui, { prompt, search, showsHelp, dialogs }: Controls, canvas: Canvas, room: number): Line[] {
  const rows = Math.min(room, MENU_ROWS);
  if (showsHelp) return shortcutLines(ui.keymap, canvas.width, room, ui.screen.inline);
  if (search instanceof HistorySearch) {
    if (search.found.length > 0) return menuLines(search.found, search.cursor, canvas, rows);
    return [menuRow([{ text: "  No earlier prompt matches", fg: "dim" }], canvas.width)];
  }
  const { open, candidates, cursor } = prompt.completion;
  return open && !search && !dialogs.inFront ? menuLines(candidates, cursor, canvas, rows) : [];
}
