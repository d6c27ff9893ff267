import { delimiter, dirname } from "node:path";
import { Running } from "../../test/support/running.ts";
import { type Environment, Scratch } from "../../test/support/scratch.ts";

type Sources = Record<string, string>;

export interface Task {
  name: string;
  prompt: string;
  files: Sources;
  /** The body of a test that the agent never sees. It has `expect` and `load`, which imports a project file. */
  check: string;
  /** A solution, and a plausible one that is wrong. The tests prove `check` with them. */
  right: Sources;
  wrong: Sources;
}

const CHECK_LIMIT_MS = 30_000;

/** A test file with one test. */
export function testOf(imports: string, from: string, body: string): string {
  return `import { expect, test } from "bun:test";\nimport { ${imports} } from "./${from}";\n\ntest("${imports}", async () => {\n  ${body}\n});\n`;
}

/** The task's repository in a scratch home, with this Bun on the PATH. */
export function workspaceFor({ files }: Task, env: Environment = {}): Scratch {
  const PATH = [dirname(process.execPath), process.env.PATH].join(delimiter);
  const manifest = '{ "type": "module", "scripts": { "test": "bun test" } }\n';
  return new Scratch({
    files: { "package.json": manifest, "bun.lock": "", ...files },
    git: true,
    env: { PATH, ...env },
  });
}

/** Runs the hidden check from outside the project, where none of the project's settings apply. */
export async function isSolved({ check }: Task, { project, root, env }: Scratch): Promise<boolean> {
  const load = `const load = (name) => import(${JSON.stringify(`${project}/`)} + name);`;
  const cwd = `${root}/check-${crypto.randomUUID()}`;
  await Bun.write(
    `${cwd}/hidden.test.js`,
    `import { expect, test } from "bun:test";\n${load}\ntest("hidden", async () => {\n${check}\n});\n`,
  );
  await using run = new Running([process.execPath, "test"], { cwd, env: { HOME: env.HOME, TMPDIR: env.TMPDIR } });
  const timer = setTimeout(() => run.kill("SIGKILL"), CHECK_LIMIT_MS);
  const { code, stderr } = await run.end();
  clearTimeout(timer);
  return code === 0 && /^ *1 pass$/m.test(stderr);
}
