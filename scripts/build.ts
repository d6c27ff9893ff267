import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { parseArgs } from "node:util";
import { targetName } from "../src/features/upgrade/names.ts";

export const ROOT: string = join(import.meta.dir, "..");
const suffix = process.platform === "win32" ? ".exe" : "";

export const EXECUTABLE: string = join(ROOT, "dist", `chanto${suffix}`);

export interface Build {
  path: string;
  flags: string[];
  /** Such as "linux-arm64-musl". This machine's by default. */
  target?: string;
  /** The folder with `src` and `node_modules`. */
  source?: string;
}

/** Compiled to machine code, so it starts sooner and spends no time or memory on a JIT. Bun cannot cross-compile it. */
export const RELEASE: Build = { path: EXECUTABLE, flags: ["--aot", "--trim", "--no-compile-function-source"] };

/** Takes a second or two to build, for any target. */
export const QUICK: Build = { path: join(ROOT, "dist", `chanto-quick${suffix}`), flags: ["--bytecode", "--trim"] };

export function hostTarget(): string {
  if (process.platform !== "linux") return targetName(false);
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return targetName(!header.glibcVersionRuntime);
}

export function build({ path, flags, target = hostTarget(), source = ROOT }: Build): void {
  // Bun adds ".exe" to any other name for Windows.
  const [linked, copy] = [join(dirname(path), `linked-${process.pid}.exe`), `${path}.${process.pid}`];
  const isMusl = target.endsWith("-musl");
  mkdirSync(dirname(path), { recursive: true });
  const compiler = Bun.spawnSync(
    [
      process.execPath,
      "build",
      "--compile",
      `--target=bun-${target}`,
      ...flags,
      // Together these make an unused module cost nothing at start-up.
      ...["--format=esm", "--splitting", "--minify"],
      // Otherwise the executable would load the .env and run the bunfig preload of whatever folder it starts in.
      ...["--no-compile-autoload-dotenv", "--no-compile-autoload-bunfig"],
      // Chooses the OpenTUI library to embed, and the release that `upgrade` installs.
      ...["--define", `process.env.OPENTUI_LIBC="${isMusl ? "musl" : "glibc"}"`],
      // The bundler does not see that glibc's library is then out of reach.
      ...(isMusl ? [`--external=@opentui/core-${target.replace("-musl", "")}`] : []),
      ...["--outfile", linked],
      "src/main.ts",
      ...new Bun.Glob("src/**/*.worker.ts").scanSync(source),
    ],
    { cwd: source },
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
  const source = new Bun.Glob("src/**").scanSync({ cwd: ROOT, onlyFiles: false });
  const inputs = ["bun.lock", "package.json", "scripts/build.ts", "src", ...source];
  return inputs.every((input) => statSync(join(ROOT, input)).mtimeMs <= built);
}

export function buildIfStale(wanted: Build = RELEASE): void {
  if (isFresh(wanted)) return;
  console.error(`Building ${relative(ROOT, wanted.path)}…`);
  build(wanted);
}

if (import.meta.main) {
  const { values } = parseArgs({ options: { "if-stale": { type: "boolean" }, quick: { type: "boolean" } } });
  (values["if-stale"] ? buildIfStale : build)(values.quick ? QUICK : RELEASE);
}
