import type * as acp from "@agentclientprotocol/sdk";
import { methods } from "@agentclientprotocol/sdk";
import type { Answer, Confirm, Interaction, Permission, Select } from "../../protocol/interaction.ts";
import { toProblem } from "../../protocol/problem.ts";
import { formFor, readForm } from "./forms.ts";
import type { Narrator } from "./narrator.ts";
import type { Editor } from "./outbox.ts";

/** More buttons than this do not fit an approval. */
const MOST_BUTTONS = 12;
const CANCELLED = Symbol("cancelled");

type Outcome = Answer | typeof CANCELLED;
type Button = { name: string; kind: acp.PermissionOptionKind; answer: Answer };

interface Asker {
  answer(id: string, answer: Answer): void;
  /** Stops the turn. */
  cancel(): void;
}

/** Puts a session's questions to the editor: as a form where it has them, and else as an approval's buttons. */
export class Questions {
  /** `asking` is set while the editor has the question. */
  private readonly open = new Map<string, { question: Interaction; asking?: AbortController }>();
  private starting = true;
  /** Until the user first does something, the editor may have nowhere to show a question. */
  private waiting = true;

  constructor(
    private readonly sessionId: string,
    private readonly editor: Editor,
    private readonly narrator: Narrator,
    private readonly asker: Asker,
  ) {}

  add(question: Interaction): void {
    this.open.set(question.id, { question });
    if (!this.waiting) this.resume();
  }

  remove(id: string): void {
    this.open.get(id)?.asking?.abort();
    this.open.delete(id);
  }

  startIsOver(): void {
    this.starting = false;
  }

  resume(): void {
    this.waiting = false;
    for (const entry of this.open.values()) if (!entry.asking) void this.settle(entry);
  }

  private async settle(entry: { question: Interaction; asking?: AbortController }): Promise<void> {
    const { question } = entry;
    entry.asking = new AbortController();
    const { signal } = entry.asking;
    const outcome = await this.ask(question, signal).catch((error: unknown): Outcome => {
      if (!signal.aborted) this.narrator.problem({ message: `The editor could not ask: ${toProblem(error).message}` });
      return CANCELLED;
    });
    if (signal.aborted) return;
    if (outcome !== CANCELLED) return this.asker.answer(question.id, outcome);
    this.asker.cancel();
    // A "no" to trusting the folder would be saved, so a question of start-up comes back with the next prompt.
    if (this.starting) entry.asking = undefined;
    else this.asker.answer(question.id, dismissal(question));
  }

  private async ask(question: Interaction, signal: AbortSignal): Promise<Outcome> {
    if (question.kind === "permission")
      return this.choose(this.narrator.calls.propose(question), approvals(question), signal);
    if (question.kind === "confirm") return this.chooseAlone(question, yesOrNo(question), signal);
    if (question.kind === "input" && question.secret) {
      const fix = "Run `chanto login` or `chanto setup` in a terminal.";
      this.narrator.problem({ message: "A secret cannot be typed in the editor, which may log it.", fix });
      return null;
    }
    if (question.kind === "select" && !this.editor.offers.elicitation?.form) {
      if (question.options.length <= MOST_BUTTONS) return this.chooseAlone(question, choices(question), signal);
      const rows = question.options.map(({ value, label, detail = "" }) => [
        value,
        label === value ? "" : label,
        detail,
      ]);
      this.narrator.show({ kind: "table", title: question.title, rows });
      this.narrator.problem({ message: "This editor cannot offer so long a list. Give your choice with the command." });
      return null;
    }
    if (question.kind === "select" && question.view) this.narrator.show(question.view);
    const request: acp.CreateElicitationRequest = { mode: "form", sessionId: this.sessionId, ...formFor(question) };
    const response = await this.editor.peer.request(methods.client.elicitation.create, request, until(signal));
    return readForm(question, response);
  }

  /** A question that is no call's approval gets a call of its own to stand on. */
  private async chooseAlone(
    { title, view }: Confirm | Select,
    buttons: Button[],
    signal: AbortSignal,
  ): Promise<Outcome> {
    const { calls } = this.narrator;
    const toolCallId = crypto.randomUUID();
    let outcome: Outcome = CANCELLED;
    try {
      outcome = await this.choose(calls.pose(toolCallId, title, view), buttons, signal);
      return outcome;
    } finally {
      calls.answered(toolCallId, outcome !== CANCELLED && Boolean(outcome));
    }
  }

  private async choose(toolCall: acp.ToolCallUpdate, buttons: Button[], signal: AbortSignal): Promise<Outcome> {
    const options = buttons.map(({ name, kind }, index) => ({ optionId: String(index), name, kind }));
    const request: acp.RequestPermissionRequest = { sessionId: this.sessionId, toolCall, options };
    const { outcome } = await this.editor.peer.request(
      methods.client.session.requestPermission,
      request,
      until(signal),
    );
    if (outcome.outcome === "cancelled") return CANCELLED;
    const chosen = buttons[options.findIndex(({ optionId }) => optionId === outcome.optionId)];
    if (!chosen) throw new Error(`it chose "${outcome.optionId}", which was not offered.`);
    return chosen.answer;
  }
}

function until(cancellationSignal: AbortSignal): acp.SendRequestOptions {
  return { cancellationSignal, stopWaitingOnCancel: true };
}

function dismissal({ kind }: Interaction): Answer {
  return kind === "permission" ? { decision: "deny" } : kind === "confirm" ? false : null;
}

function approvals({ always }: Permission): Button[] {
  return [
    { name: "Yes", kind: "allow_once", answer: { decision: "allow" } },
    ...(always ? [{ name: always.label, kind: "allow_always", answer: { decision: "always" } } as const] : []),
    { name: "No", kind: "reject_once", answer: { decision: "deny" } },
  ];
}

function yesOrNo({ yes = "Yes", no = "No" }: Confirm): Button[] {
  return [
    { name: yes, kind: "allow_once", answer: true },
    { name: no, kind: "reject_once", answer: false },
  ];
}

function choices({ options }: Select): Button[] {
  const offered = options.map(
    ({ value, label, detail }): Button => ({
      name: detail ? `${label} (${detail})` : label,
      kind: "allow_once",
      answer: { values: [value] },
    }),
  );
  return [...offered, { name: "Skip", kind: "reject_once", answer: null }];
}
