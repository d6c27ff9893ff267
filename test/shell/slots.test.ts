import { expect, test } from "bun:test";
import { App, calls } from "../support/index.ts";

test.each([1, 2])("max_parallel_commands = %d is the most commands that run at once", async (limit) => {
  await using app = new App({
    files: { a: "", b: "", c: "" },
    config: `shell_snapshot = false\n[resources]\nmax_parallel_commands = ${limit}`,
    script: [calls(...["a", "b", "c"].map((name) => ["Bash", { command: `sleep 0.3; cat ${name}` }])), "Done."],
  });
  const session = await app.open();
  const { resourcesFeature } = await import("../../src/features/resources/feature.ts");
  let [running, most] = [0, 0];
  const { beforeRun, afterRun } = resourcesFeature;
  using _restore = { [Symbol.dispose]: () => void Object.assign(resourcesFeature, { beforeRun, afterRun }) };
  resourcesFeature.beforeRun = async (...args) => {
    await beforeRun(...args);
    most = Math.max(most, ++running);
  };
  resourcesFeature.afterRun = (...args) => {
    running--;
    return afterRun(...args);
  };
  expect((await session.submit("look")).text).toBe("Done.");
  expect(most).toBe(limit);
});
