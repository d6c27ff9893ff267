import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";

const root = join(import.meta.dir, "..");

export const EXECUTABLE: string = join(root, "dist", process.platform === "win32" ? "chanto.exe" : "chanto");

export async function build(): Promise<void> {
  const compiler = Bun.spawn(
    [
      process.execPath,
      "build",
      "--compile",
      // Together these make an unused module cost nothing at start-up.
      ...["--bytecode", "--format=esm", "--splitting", "--minify"],
      // Otherwise the executable would load the .env and run the bunfig preload of whatever folder it starts in.
      ...["--no-compile-autoload-dotenv", "--no-compile-autoload-bunfig"],
      ...["--define", 'process.env.OPENTUI_LIBC="glibc"'],
      ...["--outfile", EXECUTABLE],
      "src/main.ts",
      ...new Bun.Glob("src/**/*.worker.ts").scanSync(root),
    ],
    { cwd: root, stdout: "ignore", stderr: "inherit" },
  );
  if ((await compiler.exited) !== 0) throw new Error("The build failed.");
}

export function isStale(): boolean {
  if (!existsSync(EXECUTABLE)) return true;
  const built = statSync(EXECUTABLE).mtimeMs;
  const inputs = ["bun.lock", "package.json", "scripts/build.ts", ...new Bun.Glob("src/**").scanSync(root)];
  return inputs.some((input) => statSync(join(root, input)).mtimeMs > built);
}

if (import.meta.main) {
  const { values } = parseArgs({ options: { "if-stale": { type: "boolean" } } });
  if (!values["if-stale"] || isStale()) await build();
}
