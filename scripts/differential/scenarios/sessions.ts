import { json, type Scenario, SESSION_ID, stream, text } from "../scenario.ts";

const watch = ["first-prompt"];

export const sessions: Scenario[] = [
  { name: "--continue", runs: [text("first-prompt"), stream("more", "-c")], watch },
  { name: "json totals after --continue", runs: [text("first-prompt"), json("more", "-c")], watch },
  {
    name: "/compact",
    script: ["Hello.", "<summary>They said hello.</summary>"],
    runs: [text("first-prompt"), stream("/compact", "-c")],
  },
  { name: "--continue with none", runs: [text("hi", "--continue")] },
  {
    name: "--resume by id",
    runs: [text("first-prompt", "--session-id", SESSION_ID), text("more", "--resume", SESSION_ID)],
    watch,
  },
  { name: "--resume by name", runs: [text("first-prompt", "-n", "shop"), text("more", "-r", "shop")], watch },
  { name: "--resume of an unknown id", runs: [json("hi", "--resume", SESSION_ID)] },
  {
    name: "--session-id in use",
    runs: [text("hi", "--session-id", SESSION_ID), json("hi", "--session-id", SESSION_ID)],
  },
  {
    name: "--fork-session",
    runs: [
      text("first-prompt", "--session-id", SESSION_ID),
      text("in-the-fork", "-r", SESSION_ID, "--fork-session"),
      text("more", "-r", SESSION_ID),
    ],
    watch: [...watch, "in-the-fork"],
  },
  {
    name: "--no-session-persistence",
    runs: [text("first-prompt", "--no-session-persistence"), text("more", "-c")],
    watch,
  },
];
