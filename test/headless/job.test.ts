import { expect } from "bun:test";
import { join } from "node:path";
import { ARCHIVE_SUFFIX, CHECKSUMS, releaseName } from "../../src/features/upgrade/names.ts";
import { App, call, chantoCommand, needs, Running, writeFiles } from "../support/index.ts";

const manual = await Bun.file(join(import.meta.dir, "../../docs/headless.md")).text();

needs(
  "make",
  "curl",
  "sha256sum",
)("the manual's workflow installs a release, and leaves the task's patch", async () => {
  const { steps } = Bun.YAML.parse(/```yaml\n(name:[\s\S]*?)```/.exec(manual)[1]).jobs.fix;
  await using app = new App({
    git: true,
    files: { Makefile: "test:\n\ttrue\n" },
    script: [call("Write", { file_path: "b.txt", content: "new\n" }), "Done"],
    config: "[pricing.scripted]\ninput = 1\noutput = 1\n",
  });
  const name = releaseName("1.2.3", "linux-x64");
  writeFiles(app.root, {
    [`release/${name}/chanto`]: `#!/bin/sh\nexec ${chantoCommand().join(" ")} "$@"\n`,
    "runner/": "",
  });
  const [release, RUNNER_TEMP] = [join(app.root, "release"), join(app.root, "runner")];
  const env = { ...app.env, RUNNER_TEMP, CHANTO_RELEASE: `file://${release}` };
  const [install, task] = steps.flatMap(({ run }) => run ?? []);
  for (const [script, cwd] of [
    [`tar -czf ${name}${ARCHIVE_SUFFIX} ${name}; sha256sum ${name}${ARCHIVE_SUFFIX} >${CHECKSUMS}`, release],
    [install.replaceAll("sudo ", "").replaceAll("/usr/local/bin", app.bin), RUNNER_TEMP],
    [task, app.project],
  ]) {
    const { code, stderr } = await app.owned.use(new Running(["bash", "-ec", script], { cwd, env })).end();
    expect(code, stderr).toBe(0);
  }
  expect(await Bun.file(join(RUNNER_TEMP, "fix.patch")).text()).toContain("+new");
});

needs("make", "awk")("the manual's indexed Job changes the repository at its index, and pushes a branch", async () => {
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
