import { expect, test } from "bun:test";
import { commands } from "../../src/features/goal/commands.ts";
import { teamCommand } from "../../src/features/team/command.ts";
import { findCommand, runsAtOnce } from "../../src/session/dispatch.ts";

test("only a command's own orders run beside a turn, and work to do waits for it", () => {
  const atOnce = (name: string) => {
    const command = findCommand([...commands, teamCommand], name);
    const typed = ["", "status", "show", "list", "pause", "stop 3fa2", "stop the crash", "resume"];
    return typed.filter((args) => command && runsAtOnce({ command, args, words: [] }));
  };
  expect(atOnce("goal")).toEqual(["", "status", "list", "pause", "stop 3fa2"]);
  expect(atOnce("team")).toEqual(["", "status", "show", "list", "stop 3fa2"]);
});
