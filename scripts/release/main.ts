import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { ARCHIVE_SUFFIX, CHECKSUMS, executableName, releaseName } from "../../src/features/upgrade/names.ts";
import { VERSION } from "../../src/platform/version.ts";
import { build, hostTarget, QUICK, RELEASE, ROOT } from "../build.ts";
import { thirdPartyNotices } from "./notices.ts";
import { run, Workshop } from "./source.ts";
import { doTask } from "./task.ts";

const TARGETS = [
  ...["linux-x64", "linux-arm64", "linux-x64-musl", "linux-arm64-musl"],
  ...["darwin-x64", "darwin-arm64", "windows-x64"],
];

const USAGE = `Usage: bun run release [--out FOLDER] [--quick] [TARGET…]

Builds an archive for each target, or for all of them, and ${CHECKSUMS} for every archive in the folder.

  --out FOLDER  Where they go (default: dist/release)
  --quick       Build this machine's target as bytecode, like the others

Targets: ${TARGETS.join(" ")}`;

const megabytes = (path: string): string => `${Math.round(statSync(path).size / 1e6)} MB`;

function installFor(target: string, { source }: Workshop): void {
  const [os = "", cpu, libc = "glibc"] = target.split("-");
  rmSync(join(source, "node_modules"), { recursive: true, force: true });
  const platform = [`--os=${os.replace("windows", "win32")}`, `--cpu=${cpu}`, `--libc=${libc}`];
  run([process.execPath, "install", "--frozen-lockfile", "--production", "--ignore-scripts", ...platform], source);
}

async function release(target: string, workshop: Workshop, out: string, quick: boolean): Promise<void> {
  const { root, source } = workshop;
  const name = releaseName(VERSION, target);
  const [folder, metafile] = [join(root, name), join(root, "bundle.json")];
  const path = join(folder, executableName(target));
  const isHost = target === hostTarget();
  const { flags } = isHost && !quick ? RELEASE : QUICK;

  installFor(target, workshop);
  build({ path, target, source, flags: [...flags, `--metafile=${metafile}`] });
  workshop.requireAnonymous(name, readFileSync(path));
  // The scripted task needs a Unix shell and terminal.
  if (isHost && process.platform === "win32") run([path, "--help"], root);
  else if (isHost) await doTask([path]);

  const { outputs }: Bun.BuildMetafile = await Bun.file(metafile).json();
  const inputs = Object.values(outputs).flatMap((output) => Object.keys(output.inputs));
  writeFileSync(join(folder, "THIRD-PARTY-NOTICES.txt"), thirdPartyNotices(source, inputs));
  cpSync(join(source, "completions"), join(folder, "completions"), { recursive: true });
  const archive = join(out, name + ARCHIVE_SUFFIX);
  writeFileSync(archive, run(["tar", "--numeric-owner", "-czf", "-", name], root, { COPYFILE_DISABLE: "1" }));
  console.log(`${name}: ${megabytes(path)}, ${megabytes(archive)} packed (${flags[0]})`);
  rmSync(folder, { recursive: true });
}

function writeChecksums(out: string): void {
  const archives = readdirSync(out).filter((name) => name.endsWith(ARCHIVE_SUFFIX));
  const lines = archives.sort().map((name) => `${Bun.SHA256.hash(readFileSync(join(out, name)), "hex")}  ${name}\n`);
  writeFileSync(join(out, CHECKSUMS), lines.join(""));
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { out: { type: "string" }, quick: { type: "boolean", default: false }, help: { type: "boolean" } },
});
if (values.help || positionals.some((target) => !TARGETS.includes(target))) {
  console.log(USAGE);
  process.exit(values.help ? 0 : 2);
}

const out = resolve(values.out ?? join(ROOT, "dist", "release"));
mkdirSync(out, { recursive: true });
using workshop = new Workshop();
for (const target of positionals.length > 0 ? positionals : TARGETS) {
  await release(target, workshop, out, values.quick);
  writeChecksums(out);
}
