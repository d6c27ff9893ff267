/** Installs Chanto with npm and with bun, from a tarball and from a git URL, and has each install do a task. */
import assert from "node:assert/strict";
import { existsSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../../src/platform/version.ts";
import { run, Workshop } from "./source.ts";
import { doTask } from "./task.ts";

const bun = process.execPath;
const MANAGERS = {
  npm: {
    pack: ["npm", "pack", "--pack-destination"],
    install: (spec: string, prefix: string) => run(["npm", "install", "--global", "--prefix", prefix, spec], root),
  },
  bun: {
    pack: [bun, "pm", "pack", "--destination"],
    install: (spec: string, prefix: string) =>
      run([bun, "add", "--global", spec], root, {
        BUN_INSTALL_GLOBAL_DIR: join(prefix, "global"),
        BUN_INSTALL_BIN: join(prefix, "bin"),
      }),
  },
};

using workshop = new Workshop();
const { root, source } = workshop;
run(["git", "init"], source);
run(["git", "add", "--all"], source);
run(["git", "-c", "user.name=Chanto", "-c", "user.email=chanto@localhost", "commit", "--message=Source"], source);

const tarball = join(root, `chanto-${VERSION}.tgz`);
const installs = Object.entries(MANAGERS).flatMap(([manager, { pack, install }]) => {
  run([...pack, root], source);
  workshop.requireAnonymous(`${manager}'s tarball`, Buffer.from(Bun.gunzipSync(readFileSync(tarball))));
  return Object.entries({ tarball, git: `git+${Bun.pathToFileURL(source)}` }).map(([kind, spec]) => {
    const prefix = join(root, `${manager}-${kind}`);
    install(spec, prefix);
    return { name: `${manager}, from ${kind}`, chanto: join(prefix, "bin", "chanto") };
  });
});

// An install must not lean on what it came from.
for (const origin of [source, tarball]) rmSync(origin, { recursive: true });
for (const { name, chanto } of installs) {
  await doTask([chanto]);
  assert(existsSync(join(realpathSync(chanto), "../../dist/chanto-quick")), `${name}: it was not compiled`);
  console.log(`${name}: it did the task.`);
}
