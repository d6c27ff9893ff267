import { expect, test } from "bun:test";
import { join } from "node:path";
import { compare } from "../../scripts/differential/compare.ts";
import { DIFFERENCES } from "../../scripts/differential/differences.ts";
import { observe } from "../../scripts/differential/observe.ts";
import { SCENARIOS } from "../../scripts/differential/scenarios/index.ts";

test("each deliberate difference is in the manual, and names scenarios that exist", async () => {
  const manual = await Bun.file(join(import.meta.dir, "../../docs/claude-code.md")).text();
  const rows = [...manual.replaceAll("`", "").matchAll(/^\| (.+?) +\|/gm)].map(([, name]) => name);
  expect(DIFFERENCES.map(({ name }) => name).filter((name) => !rows.includes(name))).toEqual([]);
  const names = SCENARIOS.map(({ name }) => name);
  expect(DIFFERENCES.flatMap(({ scenarios = [] }) => scenarios).filter((name) => !names.includes(name))).toEqual([]);
});

test("a difference in an exit code, an event, a hook's input or a file is found, and a listed one is excused", () => {
  const seen = ({ code = 0, result = {}, hook = {}, files = {} }) => {
    const stdout = JSON.stringify({ type: "result", subtype: "success", num_turns: 1, usage: {}, ...result });
    const hookInputs = [{ hook_event_name: "Stop", stop_hook_active: false, ...hook }];
    return observe({ runs: [{ code, stdout, stderr: "" }], requests: [], hookInputs, files }, {});
  };
  const found = (change) =>
    compare("any", seen({ result: { ttft_ms: 1 } }), seen(change)).flatMap(({ fact, deliberate }) =>
      deliberate ? [] : fact,
    );
  expect(found({})).toEqual([]);
  expect(
    found({ code: 2, result: { num_turns: 2, usage: undefined }, hook: { stop_hook_active: true }, files: { a: "" } }),
  ).toEqual(["exit", "result/success.num_turns", "result/success.usage", "hook/Stop.stop_hook_active", "file a"]);
});
