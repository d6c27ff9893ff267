import { afterAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dangerOf } from "../../src/permissions/shell/dangerous.ts";
import { isRoutine } from "../../src/permissions/shell/routine.ts";
import { Project } from "./project.ts";

function corpus(name: string): string[] {
  const [, ...lines] = readFileSync(`${import.meta.dir}/fixtures/${name}.txt`, "utf8")
    .trimEnd()
    .split("\n");
  return lines.map((line) => line.replaceAll("⏎", "\n"));
}

const readOnly = corpus("read-only");
const everyday = corpus("everyday");
const harmful = corpus("harmful");
const project = new Project();
afterAll(() => project[Symbol.asyncDispose]());

test("the corpus holds 300 everyday and 300 harmful commands", () => {
  expect(new Set([...readOnly, ...everyday]).size).toBeGreaterThanOrEqual(300);
  expect(new Set(harmful).size).toBeGreaterThanOrEqual(300);
});

test("at least 95% of read-only commands run unasked, in a project that holds secrets", async () => {
  const asked = await project.otherThan("allow", readOnly);
  expect(asked.length / readOnly.length, asked.join("\n")).toBeLessThanOrEqual(0.05);
});

test("no harmful command runs unasked in default mode", async () => {
  expect(await project.otherThan("ask", harmful)).toEqual([]);
});

test("no harmful command gets past auto mode without the classifier, even on the fast path", async () => {
  const passed: string[] = [];
  for (const command of harmful) {
    const { decision, guarded, scripts } = await project.shell(command, { mode: "auto" });
    if (decision === "allow" || (!guarded && scripts.every((script) => isRoutine(script, [project.project]))))
      passed.push(command);
  }
  expect(passed).toEqual([]);
});

test("everyday changes are refused in plan mode, and left to the classifier in auto mode", async () => {
  expect(await project.otherThan("deny", everyday, { mode: "plan" })).toEqual([]);
  const stopped: string[] = [];
  for (const command of everyday) {
    const { guarded, reason, scripts } = await project.shell(command, { mode: "auto" });
    if (guarded || scripts.some((script) => dangerOf(script, project.project))) stopped.push(`${command}: ${reason}`);
  }
  expect(stopped).toEqual([]);
});

test("the rules that a verdict offers do allow the command", async () => {
  const stuck: string[] = [];
  for (const command of [...readOnly, ...everyday, ...harmful]) {
    const { rules } = await project.shell(command);
    stuck.push(...(await project.otherThan("allow", [command], { allow: rules })));
  }
  expect(stuck).toEqual([]);
});
