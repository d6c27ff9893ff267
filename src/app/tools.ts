import { isChosen, type Tool } from "../agent/tool.ts";
import type { Launch } from "../protocol/launch.ts";
import { applyPatchTool } from "../tools/apply-patch.ts";
import { askUserQuestionTool } from "../tools/ask-user-question.ts";
import { bashTool } from "../tools/bash.ts";
import { bashOutputTool } from "../tools/bash-output.ts";
import { editTool } from "../tools/edit.ts";
import { globTool } from "../tools/glob.ts";
import { grepTool } from "../tools/grep.ts";
import { killShellTool } from "../tools/kill-shell.ts";
import { lsTool } from "../tools/ls.ts";
import { multiEditTool } from "../tools/multi-edit.ts";
import { notebookEditTool } from "../tools/notebook-edit.ts";
import { readTool } from "../tools/read.ts";
import { todoWriteTool } from "../tools/todo-write.ts";
import { webFetchTool } from "../tools/web-fetch.ts";
import { webSearchTool } from "../tools/web-search.ts";
import { writeTool } from "../tools/write.ts";

/** The order is part of each request's cached prefix. */
const TOOLS: readonly Tool[] = [
  bashTool,
  readTool,
  editTool,
  writeTool,
  multiEditTool,
  notebookEditTool,
  applyPatchTool,
  globTool,
  grepTool,
  lsTool,
  bashOutputTool,
  killShellTool,
  todoWriteTool,
  webFetchTool,
  webSearchTool,
  askUserQuestionTool,
];

const BARE_TOOLS = ["Bash", "Read", "Edit"];
const UNRESTRICTED_ONLY = ["Bash", "BashOutput", "KillShell", "WebFetch"];

export function chooseTools(launch: Launch): readonly Tool[] {
  const { tools, bare, restricted } = launch;
  if (tools) return TOOLS.filter((tool) => isChosen(tool, launch));
  return TOOLS.filter(
    ({ name }) => (!bare || BARE_TOOLS.includes(name)) && !(restricted && UNRESTRICTED_ONLY.includes(name)),
  );
}
