import type { Flag } from "../flag.ts";
import { absolute, uuid } from "../values.ts";
import { field, on } from "./effects.ts";

export const sessions: Flag[] = [
  { names: ["continue", "c"], summary: "Continue this project's latest session", apply: field("continueLatest", on) },
  {
    names: ["resume", "r"],
    value: "id",
    takes: "optional",
    summary: "Resume a session by id or name, or pick one",
    apply: field("resume", String),
  },
  {
    names: ["resume-session-at"],
    value: "uuid",
    summary: "With -c or -r, keep the conversation only up to this message",
    apply: field("resumeAt", String),
  },
  { names: ["fork-session"], summary: "With -c or -r, work on a copy of the session", apply: field("forkSession", on) },
  {
    names: ["from-pr"],
    value: "pr",
    takes: "optional",
    summary: "Resume the session linked to a pull request",
    apply: field("fromPr", String),
  },
  { names: ["session-id"], value: "uuid", summary: "The new session's id", apply: field("sessionId", uuid) },
  { names: ["name", "n"], value: "title", summary: "Name the session", apply: field("title", String) },
  {
    names: ["worktree", "w"],
    value: "name",
    takes: "optional",
    looksLike: /^\S+$/,
    summary: "Work in a git worktree and branch of its own",
    apply: field("worktree", String),
  },
  {
    names: ["bg", "background"],
    summary: "Run the prompt in the background; chanto run --bg is the same",
    apply(plan) {
      if (plan.command?.converses) plan.command.words.unshift("--bg");
      plan.command ??= { name: "bg", words: plan.launch.prompt ? [plan.launch.prompt] : [] };
    },
  },
  { names: ["no-session-persistence"], summary: "Save nothing", apply: field("ephemeral", on) },
  {
    names: ["cwd", "C", "cd"],
    value: "folder",
    completes: "folder",
    summary: "Start in this folder",
    apply: field("cwd", absolute),
  },
];
