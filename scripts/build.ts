import { copyFileSync, existsSync, renameSync, rmSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { parseArgs } from "node:util";

const root = join(import.meta.dir, "..");
const suffix = process.platform === "win32" ? ".exe" : "";

export const EXECUTABLE: string = join(root, "dist", `chanto${suffix}`);

export interface Build {
  path: string;
  flags: string[];
}

/** Compiled to machine code, so it starts sooner and spends no time or memory on a JIT. */
export const RELEASE: Build = { path: EXECUTABLE, flags: ["--aot"] };

/** Takes a second or two to build, for a run of tests after each edit. */
export const QUICK: Build = { path: join(root, "dist", `chanto-quick${suffix}`), flags: ["--bytecode"] };

function build({ path, flags }: Build): void {
  const [linked, copy] = [join(root, "dist", `linked-${process.pid}${suffix}`), `${path}.${process.pid}`];
  const compiler = Bun.spawnSync(
    [
      process.execPath,
      "build",
      "--compile",
      ...flags,
      // Together these make an unused module cost nothing at start-up.
      ...["--format=esm", "--splitting", "--minify"],
      // Otherwise the executable would load the .env and run the bunfig preload of whatever folder it starts in.
      ...["--no-compile-autoload-dotenv", "--no-compile-autoload-bunfig"],
      ...["--define", 'process.env.OPENTUI_LIBC="glibc"'],
      ...["--outfile", linked],
      "src/main.ts",
      ...new Bun.Glob("src/**/*.worker.ts").scanSync(root),
    ],
    { cwd: root },
  );
  if (!compiler.success) throw new Error(`The build failed.\n${compiler.stderr}`);
  // As the compiler leaves it in the page cache, the file starts 2 ms later than a plain copy of it does.
  copyFileSync(linked, copy);
  rmSync(linked);
  renameSync(copy, path);
}

export function isFresh({ path }: Build): boolean {
  if (!existsSync(path)) return false;
  const built = statSync(path).mtimeMs;
  // A folder's time shows that a file in it was removed.
  const source = new Bun.Glob("src/**").scanSync({ cwd: root, onlyFiles: false });
  const inputs = ["bun.lock", "package.json", "scripts/build.ts", "src", ...source];
  return inputs.every((input) => statSync(join(root, input)).mtimeMs <= built);
}

export function buildIfStale(wanted: Build = RELEASE): void {
  if (isFresh(wanted)) return;
  console.error(`Building ${relative(root, wanted.path)}…`);
  build(wanted);
}

if (import.meta.main) {
  const { values } = parseArgs({ options: { "if-stale": { type: "boolean" } } });
  (values["if-stale"] ? buildIfStale : build)(RELEASE);
}
