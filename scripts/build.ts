import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";

const root = join(import.meta.dir, "..");

export const EXECUTABLE: string = join(root, "dist", process.platform === "win32" ? "chanto.exe" : "chanto");

function build(): void {
  const compiler = Bun.spawnSync(
    [
      process.execPath,
      "build",
      "--compile",
      // Together these make an unused module cost nothing at start-up.
      ...["--bytecode", "--format=esm", "--splitting", "--minify"],
      // Most code runs only a few times, so waiting longer before the JIT compiles it saves time and memory.
      "--compile-jit-policy=20",
      // Otherwise the executable would load the .env and run the bunfig preload of whatever folder it starts in.
      ...["--no-compile-autoload-dotenv", "--no-compile-autoload-bunfig"],
      ...["--define", 'process.env.OPENTUI_LIBC="glibc"'],
      ...["--outfile", EXECUTABLE],
      "src/main.ts",
      ...new Bun.Glob("src/**/*.worker.ts").scanSync(root),
    ],
    { cwd: root, stdout: "ignore", stderr: "inherit" },
  );
  if (!compiler.success) throw new Error("The build failed.");
}

function isStale(): boolean {
  if (!existsSync(EXECUTABLE)) return true;
  const built = statSync(EXECUTABLE).mtimeMs;
  // A folder's time shows that a file in it was removed.
  const source = new Bun.Glob("src/**").scanSync({ cwd: root, onlyFiles: false });
  const inputs = ["bun.lock", "package.json", "scripts/build.ts", "src", ...source];
  return inputs.some((input) => statSync(join(root, input)).mtimeMs > built);
}

export function buildIfStale(): void {
  if (isStale()) build();
}

if (import.meta.main) {
  const { values } = parseArgs({ options: { "if-stale": { type: "boolean" } } });
  if (values["if-stale"]) buildIfStale();
  else build();
}
