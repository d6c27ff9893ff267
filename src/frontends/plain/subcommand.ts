import { isatty } from "node:tty";
import { writeErr, writeOut } from "../../platform/stdio.ts";
import { printable } from "../../platform/text.ts";
import type { Client, Frontend } from "../../protocol/client.ts";
import type { Event } from "../../protocol/event.ts";
import { problemText } from "../../protocol/problem.ts";
import { bareText } from "../../view/bare.ts";
import { renderView } from "../../view/views.ts";
import { Asker } from "./asker.ts";
import { Keyboard } from "./keyboard.ts";
import { Style } from "./style.ts";

/** Runs one command in a session that starts only if the command says so. Views go to stdout, and notices to stderr. */
export function subcommand({ converses, ...call }: { name: string; words: string[]; converses?: boolean }): Frontend {
  return async (host, launch) => {
    const client = await host.open(launch);
    const style = new Style(await client.send("terminalSettings"));
    const answer = isatty(0) ? askAtTerminal(client, style) : answerFromPipe(client);
    if (converses) await printTranscript(client, style, answer);
    else
      client.subscribe(0, (event) => {
        if (event.type === "view")
          writeOut(style.editing ? style.text(renderView(event.view, style.canvas())) : `${bareText(event.view)}\n`);
        if (event.type === "notice") writeErr(`${printable(problemText(event))}\n`);
        if (event.type === "activity" && event.text && !event.fraction && isatty(2))
          writeErr(`${printable(event.text)}\n`);
        answer(event);
      });
    process.once("SIGINT", () => void client.send("interrupt"));

    const { outcome, problem, verdict } = await client.send("command", call);
    if (problem && !converses) writeErr(`Error: ${printable(problemText(problem))}\n`);
    await client.send("close");
    if (outcome === "completed") return verdict?.verified === false ? 3 : 0;
    return problem?.code === "usage" ? 2 : 1;
  };
}

/** Prints replies, calls and notices as they end, and the problem or verdict that the command ends with. */
async function printTranscript(client: Client, style: Style, answer: (event: Event) => void): Promise<void> {
  const [{ follow }, { Printer }] = await Promise.all([import("./follow.ts"), import("./printer.ts")]);
  let printer: InstanceType<typeof Printer> | undefined;
  await follow(client, false, {
    load(snapshot) {
      printer = new Printer(snapshot, style, (text, isNotice) => (isNotice ? writeErr(text) : writeOut(text)));
    },
    apply(event) {
      printer?.apply(event);
      printer?.flush();
      answer(event);
    },
  });
}

/** Holds the keyboard only while a question is open, so that a command that asks nothing leaves typing alone. */
function askAtTerminal(client: Client, style: Style): (event: Event) => void {
  let open: { keyboard: Keyboard; asker: Asker } | undefined;
  const giveUp = (): void => void client.send("interrupt");
  return (event) => {
    if (event.type === "interaction" && !open) {
      const keyboard = new Keyboard({
        editing: style.editing,
        onText: (text) => asker.take(text),
        onKey: (key) => key !== "ctrl+o" && giveUp(),
        onEnd: giveUp,
      });
      const asker: Asker = new Asker(client, style, keyboard, (text) => keyboard.draw(text, [], asker.label ?? ""));
      open = { keyboard, asker };
    }
    open?.asker.apply(event);
    if (event.type !== "interaction-end") return;
    open?.keyboard.close();
    open = undefined;
  };
}

/** Each `input` question takes the next line. */
function answerFromPipe(client: Client): (event: Event) => void {
  let lines: AsyncIterator<string> | undefined;
  return async (event) => {
    if (event.type !== "interaction") return;
    lines ??= console[Symbol.asyncIterator]();
    const { value } = await lines.next();
    await client.send("answer", { id: event.interaction.id, answer: value?.trim() || null });
  };
}
