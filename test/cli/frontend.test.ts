import { expect, test } from "bun:test";
import { LocalHost } from "../../src/app/host.ts";
import { chooseFrontend } from "../../src/cli/frontend.ts";
import { parse } from "../../src/cli/parse.ts";
import { App, writeFiles } from "../support/index.ts";

test("the settings that were read to choose a frontend serve its session, and no later one", async () => {
  await using app = new App();
  app.owned.use(app.enter());
  const host = new LocalHost();
  app.owned.defer(() => host.close());
  const { launch } = await chooseFrontend(await parse(["--cwd", app.project, "providers"]), host);

  writeFiles(app.chantoHome, { "config.toml": "max_turns = 0" });
  expect((await (await host.open(launch)).snapshot()).status.cwd).toBe(app.project);
  await expect(host.open(launch)).rejects.toThrow("max_turns");
});
