import type { Answer, Confirm, Permission, PermissionAnswer, Question } from "../../../protocol/interaction.ts";
import type { Ui } from "../ui.ts";
import { ChoiceDialog } from "./choice.ts";
import type { Dialog } from "./frame.ts";
import { InputDialog } from "./input.ts";

export function openDialog(ui: Ui, question: Question, answer: (answer: Answer) => void): Dialog {
  switch (question.kind) {
    case "input":
      return new InputDialog(ui, question, answer);
    case "select":
      return new ChoiceDialog(question, answer);
    case "confirm":
      return confirmation(question, answer);
    case "permission":
      return approval(ui, question, answer);
  }
}

function confirmation({ title, view, yes = "Yes", no = "No" }: Confirm, answer: (yes: boolean) => void): Dialog {
  const options = [
    { value: "yes", label: yes },
    { value: "no", label: `${no} (esc)` },
  ];
  const dialog = new ChoiceDialog({ title, view, options, hints: [] }, (chosen) => answer(chosen?.values[0] === "yes"));
  dialog.actions["confirm:yes"] = (key) => (key.text ? answer(true) : false);
  return dialog;
}

function approval(ui: Ui, permission: Permission, answer: (answer: PermissionAnswer) => void): Dialog {
  const { question, place, view, reason, always, amendable, deadline } = permission;
  const amendKey = ui.keymap.keysFor("confirm:amend", ["Confirmation", "Select", "Global"]);
  const dialog = new ChoiceDialog(
    {
      title: question,
      place,
      view,
      note: reason,
      deadline,
      options: [{ value: "allow", label: "Yes" }, ...(always ? [{ value: "always", label: always.label }] : [])],
      own: { label: "No, and say what to do instead (esc)", ghost: "enter alone stops the turn", optional: true },
      hints: [amendable && amendKey && `${amendKey} amends it in your editor`],
    },
    (chosen) => {
      const [decision] = chosen?.values ?? [];
      if (decision === "allow" || decision === "always") answer({ decision });
      else answer(chosen?.text ? { decision: "deny", feedback: chosen.text } : { decision: "deny", interrupt: true });
    },
  );

  async function amend({ path, text }: { path: string; text: string }): Promise<void> {
    const { editElsewhere } = await import("../terminal/programs.ts");
    const amended = await editElsewhere(ui.screen, path, text);
    if (amended === undefined) ui.flash("Not saved, so not approved");
    else answer(amended === text ? { decision: "allow" } : { decision: "allow", amended });
  }

  dialog.actions["confirm:yes"] = (key) => (key.text ? answer({ decision: "allow" }) : false);
  if (amendable) dialog.actions["confirm:amend"] = () => ui.attempt(amend(amendable));
  if (always?.acceptEdits) dialog.actions["confirm:cycleMode"] = () => answer({ decision: "always" });
  return dialog;
}
