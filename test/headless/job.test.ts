import { expect } from "bun:test";
import { join } from "node:path";
import { App, call, chantoCommand, needs, Running, writeFiles } from "../support/index.ts";

needs("make", "awk")("the manual's indexed Job changes the repository at its index, and pushes a branch", async () => {
  const manual = await Bun.file(join(import.meta.dir, "../../docs/headless.md")).text();
  const [, job] = Bun.YAML.parse(/```yaml\n(apiVersion[\s\S]*?)```/.exec(manual)[1]);
  const { initContainers, containers } = job.spec.template.spec;
  await using app = new App({
    git: true,
    files: { "a.txt": "old\n", Makefile: "test:\n\ttrue\n" },
    script: [call("Bash", { command: "echo new > b.txt" }), "Done"],
    config: "[pricing.scripted]\ninput = 1\noutput = 1\n",
  });
  writeFiles(app.root, {
    "bin/chanto": `#!/bin/sh\nexec ${chantoCommand().join(" ")} "$@"\n`,
    "work/": "",
    "out/": "",
  });
  const REPOSITORIES = `/nowhere\nfile://${app.project}\n`;
  const env = { ...app.env, TASK: "-add b", REPOSITORIES, JOB_COMPLETION_INDEX: "1" };
  for (const { command } of [...initContainers, ...containers]) {
    const local = command.map((word) => word.replaceAll("/out/", `${app.root}/out/`));
    const { code, stderr } = await app.owned.use(new Running(local, { cwd: join(app.root, "work"), env })).end();
    expect(code, stderr).toBe(0);
  }
  expect([app.git("show", "chanto/task:b.txt"), app.exists("b.txt")]).toEqual(["new", false]);
});
