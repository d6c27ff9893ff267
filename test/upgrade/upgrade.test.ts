import { Database } from "bun:sqlite";
import { afterAll, expect, test } from "bun:test";
import {
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { buildIfStale, hostTarget, QUICK } from "../../scripts/build.ts";
import { replaceLocked } from "../../src/features/upgrade/install.ts";
import { newestRelease } from "../../src/features/upgrade/release.ts";
import { requireSecure } from "../../src/features/upgrade/source.ts";
import { VERSION } from "../../src/platform/version.ts";
import {
  App,
  type AppOptions,
  chantoCommand,
  type Files,
  needs,
  Running,
  Scratch,
  writeFiles,
} from "../support/index.ts";
import { terminalWith } from "../support/terminal.ts";

const TARGET = hostTarget();
const shared = new Scratch();
const COPY = shared.path("chanto");
if (process.env.CHANTO_TEST_SOURCE) buildIfStale(QUICK);
copyFileSync(process.env.CHANTO_TEST_SOURCE ? QUICK.path : (chantoCommand()[0] as string), COPY);
afterAll(() => shared[Symbol.asyncDispose]());

const program = (version: string) => `#!/bin/sh\necho "${version} (Chanto)"\n`;
const archiveName = (version: string) => `chanto-${version}-${TARGET}.tar.gz`;

async function release(version = "9.0.0", executable = program(version)): Promise<Files> {
  const files = { [`chanto-${version}-${TARGET}/chanto`]: executable };
  const archive = await new Bun.Archive(files, { compress: "gzip" }).bytes();
  return {
    [archiveName(version)]: archive,
    SHA256SUMS: `${Bun.SHA256.hash(archive, "hex")}  ${archiveName(version)}\n`,
  };
}

/** The real executable in a folder of its own, with a release in ~/releases. */
class Installed extends App {
  readonly executable: string;

  constructor(files: Files, options: AppOptions = {}, place = "apps/chanto") {
    super({ config: 'upgrade_url = "~/releases"', ...options });
    writeFiles(join(this.home, "releases"), files);
    this.executable = join(this.home, place);
    mkdirSync(dirname(this.executable), { recursive: true });
    linkSync(COPY, this.executable);
  }

  upgrade(args = ["--yes"], command = [this.executable]) {
    return new Running([...command, "upgrade", ...args], { cwd: this.project, env: this.env }).end();
  }

  /** What is in the executable's folder. */
  get left(): string[] {
    const folder = dirname(this.executable);
    return readdirSync(folder).map((name) =>
      statSync(join(folder, name)).ino === statSync(COPY).ino ? "old" : readFileSync(join(folder, name), "utf8"),
    );
  }
}

test("an upgrade replaces the executable behind a link, and keeps the link and the mode", async () => {
  await using app = new Installed(await release());
  const link = join(app.bin, "chanto");
  symlinkSync(app.executable, link);
  const { code, stdout } = await app.upgrade(["--yes"], [link]);
  expect([code, stdout]).toEqual([0, expect.stringContaining(`Upgraded ~/apps/chanto from ${VERSION} to 9.0.0.`)]);
  expect(app.left).toEqual([program("9.0.0")]);
  expect([lstatSync(link).isSymbolicLink(), statSync(link).mode]).toEqual([true, statSync(COPY).mode]);
});

test.each([
  ["9.0.0", ["--check"], `Chanto 9.0.0 is at ~/releases. This is ${VERSION}.`],
  ["9.0.0", [], "run chanto upgrade --yes"],
  [VERSION, ["--yes"], "is the newest release"],
  ["0.0.1", ["--yes"], "is newer than 0.0.1"],
])("release %s with %j changes nothing", async (version, args, said) => {
  await using app = new Installed(await release(version));
  expect(await app.upgrade(args)).toMatchObject({ code: 0, stdout: expect.stringContaining(said) });
  expect(app.left).toEqual(["old"]);
});

const junk = { [archiveName("9.0.0")]: "junk" };
test.each([
  ["does not match its checksum", async () => ({ ...(await release()), ...junk })],
  ["holds no", async () => ({ ...junk, SHA256SUMS: `${Bun.SHA256.hash("junk", "hex")}  ${archiveName("9.0.0")}` })],
  ["does not start here (exit code 3)", () => release("9.0.0", "#!/bin/sh\nexit 3")],
  ["was not installed", () => release("9.0.0", "\x7fELF for another machine")],
  ['calls itself "8.0.0 (Chanto)"', () => release("9.0.0", program("8.0.0"))],
  ["Could not read SHA256SUMS", async () => junk],
  ["Could not read chanto-9.0.0", async () => ({ SHA256SUMS: (await release()).SHA256SUMS ?? "" })],
  [`lists no release for ${TARGET}`, async () => ({ SHA256SUMS: "<html>Sign in</html>" })],
  ["larger than 1 MB", async () => ({ SHA256SUMS: " ".repeat(2 ** 20 + 1) })],
])("the old executable stays when Chanto reports: %s", async (said, files) => {
  await using app = new Installed(await files());
  expect(await app.upgrade()).toMatchObject({ code: 1, stderr: expect.stringContaining(said) });
  expect(app.left).toEqual(["old"]);
});

test("a server's release installs through a redirect, whatever encoding it is labelled with", async () => {
  const files = await release();
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ url }) {
      const { pathname, search } = new URL(url);
      const [, place, name = ""] = pathname.split("/");
      if (place === "files")
        return new Response(files[name], { headers: name in junk ? { "content-encoding": "gzip" } : {} });
      if (place === "ftp") return Response.redirect(`ftp://${server.url.host}/${name}`);
      return search === "?key=hush" ? Response.redirect(`/files/${name}`) : new Response(null, { status: 403 });
    },
  });
  using proxy = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(null, { status: 502 }) });
  const env = { HTTP_PROXY: proxy.url.origin };
  const from = (path: string) => new Installed({}, { env, config: `upgrade_url = "${server.url}${path}"` });
  await using app = from("latest/?key=hush");
  expect(await app.upgrade()).toMatchObject({ code: 0, stdout: expect.not.stringContaining("hush") });
  expect(app.left).toEqual([program("9.0.0")]);
  for (const [path, said] of Object.entries({ latest: "answered 403", ftp: "which is not https" })) {
    await using refused = from(path);
    expect(await refused.upgrade()).toMatchObject({ code: 1, stderr: expect.stringContaining(said) });
  }
});

test("plain http is for loopback only", () => {
  for (const url of ["https://a.test", "http://localhost:1", "http://127.0.0.2", "http://[::1]"])
    expect(() => requireSecure(new URL(url))).not.toThrow();
  for (const url of [
    "http://a.test",
    "http://127.0.0.1.a.test",
    "http://localhost@a.test",
    "http://192.0.2.1",
    "file:///a",
  ])
    expect(() => requireSecure(new URL(url))).toThrow("not https");
});

test.each([
  ['upgrade_url = "~/releases"', "", "upgrade_url is not set"],
  ['profile = "a"\n[profiles.a]\nupgrade_url = "~/releases"', "", "set upgrade_url to"],
  ["", 'upgrade_url = "../home/releases"', "neither a URL nor a full path"],
])("not even a trusted project chooses the release: %j", async (project, config, said) => {
  await using app = new Installed(await release(), { config, files: { ".chanto/config.toml": project } });
  expect((await app.run(["trust"])).code).toBe(0);
  expect(await app.upgrade()).toMatchObject({ code: 1, stderr: expect.stringContaining(said) });
  expect(app.left).toEqual(["old"]);
});

test.each([
  ["lib/node_modules/chanto/dist/chanto-quick", "installed by npm or bun"],
  ["checkout/dist/chanto", "git pull"],
])("%s is left to whoever put it there", async (place, said) => {
  await using app = new Installed(await release(), { homeFiles: { "checkout/chanto.sh": "" } }, place);
  expect(await app.upgrade()).toMatchObject({ code: 1, stderr: expect.stringContaining(said) });
  expect(app.left).toEqual(["old"]);
});

test("sessions saved by a newer Chanto do not stand in the way", async () => {
  await using app = new Installed(await release());
  using database = new Database(join(app.chantoHome, "sessions.db"));
  database.run("PRAGMA user_version = 999");
  expect((await app.print("Hello")).stderr).toContain("newer Chanto");
  expect((await app.upgrade()).code).toBe(0);
  expect(app.left).toEqual([program("9.0.0")]);
});

test("settings that cannot be read are reported, not taken for an unset upgrade_url", async () => {
  await using app = new Installed(await release(), { config: "upgrade_url = 5" });
  expect(await app.upgrade()).toMatchObject({ code: 1, stderr: expect.not.stringContaining("is not set") });
});

needs("bwrap")("a read-only folder is named before anything is fetched", async () => {
  await using app = new Installed(await release());
  const folder = dirname(app.executable);
  const readOnly = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", folder, folder, app.executable];
  const finished = await app.upgrade(["--yes"], readOnly);
  expect(finished).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("cannot write to ~/apps") });
});

test("/upgrade asks first, and the session goes on after it", async () => {
  await using app = new Installed(await release(), { script: ["Still here."] });
  const terminal = terminalWith(app, [app.executable, "/upgrade"]);
  await terminal.asked("Replace ~/apps/chanto?");
  expect(app.left).toEqual(["old"]);
  terminal.press("1");
  await terminal.sees("Restart to use it.");
  expect(app.left).toEqual([program("9.0.0")]);
  terminal.send("Hello");
  await terminal.sees("Still here.");
});

test("the newest version for exactly this target is chosen, whatever the list's style", async () => {
  const sum = "AB".repeat(32);
  const names = [
    "1.9.0-linux-x64",
    "1.10.0-linux-x64",
    "1.10.0-rc.1-linux-x64",
    "2.0.0-linux-x64-musl",
    "../3-linux-x64",
  ];
  for (const [start, gap, end] of [
    ["", "  ", "\n"],
    ["\ufeff", " *", "\r\n\r\n"],
  ]) {
    for (const order of [names, [names[1], ...names]]) {
      const text = start + order.map((name) => `${sum}${gap}chanto-${name}.tar.gz${end}`).join("");
      const found = await newestRelease({ label: "", read: async () => Buffer.from(text) }, "linux-x64");
      expect(found).toEqual({ version: "1.10.0", target: "linux-x64", checksum: sum.toLowerCase() });
    }
  }
});

test("on Windows the old file is moved aside, and moved back if the new one cannot take its place", async () => {
  await using scratch = new Scratch({ files: { "chanto.exe": "old", new: "new", ".chanto.exe-old-1": "older" } });
  const contents = () =>
    readdirSync(scratch.project)
      .sort()
      .map((name) => scratch.read(name));
  await expect(replaceLocked(scratch.path("chanto.exe"), scratch.path("missing"))).rejects.toThrow("ENOENT");
  expect(contents()).toEqual(["old", "new"]);
  await replaceLocked(scratch.path("chanto.exe"), scratch.path("new"));
  expect([contents(), scratch.read("chanto.exe")]).toEqual([["old", "new"], "new"]);
});
