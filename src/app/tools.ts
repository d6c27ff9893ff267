import type { Tool } from "../agent/tool.ts";
import type { Launch } from "../protocol/launch.ts";
import { bashTool } from "../tools/bash.ts";
import { bashOutputTool } from "../tools/bash-output.ts";
import { editTool } from "../tools/edit.ts";
import { killShellTool } from "../tools/kill-shell.ts";
import { multiEditTool } from "../tools/multi-edit.ts";
import { readTool } from "../tools/read.ts";
import { writeTool } from "../tools/write.ts";

/** The order is part of each request's cached prefix. */
const TOOLS: readonly Tool[] = [bashTool, readTool, editTool, writeTool, multiEditTool, bashOutputTool, killShellTool];

const BARE_TOOLS = ["Bash", "Read", "Edit"];
const UNRESTRICTED_ONLY = ["Bash", "BashOutput", "KillShell", "WebFetch"];

export function chooseTools({ tools, bare, restricted }: Launch): readonly Tool[] {
  if (tools) return TOOLS.filter(({ name, aliases = [] }) => [name, ...aliases].some((one) => tools.includes(one)));
  return TOOLS.filter(
    ({ name }) => (!bare || BARE_TOOLS.includes(name)) && !(restricted && UNRESTRICTED_ONLY.includes(name)),
  );
}
