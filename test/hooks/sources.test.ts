import { expect, test } from "bun:test";
import { loadConfig } from "../../src/config/load.ts";
import { configuredHooks } from "../../src/extensions/hooks/sources.ts";
import { Scratch } from "../support/index.ts";
import { run } from "./support.ts";

const hooks = { Stop: [run("true")] };

test.each([
  ["nothing is switched off", {}, {}, ["user", "managed"]],
  ["the user switches hooks off", { disableAllHooks: true }, {}, ["managed"]],
  ["only managed hooks are allowed", { allowManagedHooksOnly: false }, { allowManagedHooksOnly: true }, ["managed"]],
  ["the administrator switches hooks off", { disableAllHooks: false }, { disableAllHooks: true }, []],
])("whose hooks count when %s", async (_, user, managed, expected) => {
  await using scratch = new Scratch({
    homeFiles: { ".claude/settings.json": JSON.stringify({ hooks, ...user }) },
    files: {
      "policy/managed-settings.json": JSON.stringify({ hooks, ...managed }),
      // An untrusted project cannot take the user's guards away.
      ".claude/settings.json": JSON.stringify({ disableAllHooks: true }),
    },
  });
  using _environment = scratch.enter();
  const launch = { cwd: scratch.project, frontend: "print" as const, attends: [], overrides: {} };
  const config = await loadConfig(launch, scratch.path("policy"));
  expect(configuredHooks(config).map(({ layer }) => String(layer?.scope))).toEqual(expected);
});
