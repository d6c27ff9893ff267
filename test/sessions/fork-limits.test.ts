import { expect, test } from "bun:test";
import { App, call } from "../support/index.ts";

const LIMITS = ["--tools", "Read,Grep", "--disallowed-tools", "Read(./private.txt)"];
const READ = call("Read", { file_path: "private.txt" });

/** Runs one prompt that reads the file, and says what the model had and got. */
async function tryIn(app, ...flags) {
  app.server.script.push(READ, "Done.");
  const { stdout, stderr } = await app.run(flags, { stdin: "Read it\n" });
  const { body, lastResult } = app.server.requests.findLast(({ lastResult }) => lastResult);
  return {
    said: stdout + stderr,
    bash: JSON.stringify(body.tools).includes('"Bash"'),
    read: lastResult.includes("hush"),
  };
}

const limited = async () => {
  const app = new App({ files: { "private.txt": "hush" }, untooled: "A title" });
  expect(await tryIn(app, "-p", ...LIMITS)).toMatchObject({ bash: false, read: false });
  return app;
};

test("a fork keeps --tools and --disallowed-tools, as does its own fork, until it is resumed without them", async () => {
  await using app = await limited();
  const kept = { bash: false, read: false, said: expect.stringContaining('keeps the original\'s --tools "Read,Grep"') };
  expect(await tryIn(app, "--plain", "-c", "--fork-session")).toMatchObject(kept);
  expect(await tryIn(app, "--plain", "-c", "--fork-session")).toMatchObject(kept);
  expect(await tryIn(app, "--plain", "-c")).toMatchObject({ bash: true, read: true });
  expect(await tryIn(app, "--plain", "-c", "--fork-session")).toMatchObject({ bash: true, read: true });
});

test("a fork's own flag replaces that limit alone", async () => {
  await using app = await limited();
  const fork = await tryIn(app, "--plain", "-c", "--fork-session", "--tools", "Read,Bash");
  expect(fork).toMatchObject({ bash: true, read: false });
});

test("a script's fork goes by its own flags, and is told what it leaves behind", async () => {
  await using app = await limited();
  const said = expect.stringContaining('--disallowed-tools "Read(./private.txt)". In print mode');
  expect(await tryIn(app, "-p", "-c", "--fork-session")).toMatchObject({ bash: true, read: true, said });
});
