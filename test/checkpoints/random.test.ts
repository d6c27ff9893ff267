import { expect, test } from "bun:test";
import { App, call, forAll } from "../support/index.ts";
import { BYPASS, bash, treeOf, turn } from "./support.ts";

// The agent owns some files and the top of shared.txt; the user owns other files and its bottom.
const OWN = ["a", "b c", "deep/er/d"];
const sharedText = (top, bottom) => `${top}\n-\n-\n-\n-\n${bottom}\n`;

function expectedTree({ agent, user }) {
  return { ...agent.files, ...user.files, "shared.txt": `644 ${sharedText(agent.top, user.bottom)}` };
}

/** A random call, and its effect on the agent's part of the model. */
function randomCalls(random, agent, word) {
  const path = random.pick(OWN);
  const remove = `rm -f '${path}'; mkdir -p deep/er;`;
  switch (random.int(0, 5)) {
    case 0: {
      const edit = { file_path: "shared.txt", old_string: agent.top, new_string: word };
      agent.top = word;
      return [call("Read", { file_path: "shared.txt" }), call("Edit", edit)];
    }
    case 1:
      agent.top = word;
      return [bash(`sed -i '1s/.*/${word}/' shared.txt`)];
    case 2:
      agent.files[`${word}.txt`] = `644 ${word}`;
      return [call("Write", { file_path: `${word}.txt`, content: word })];
    case 3: {
      const mode = random.pick(["600", "644", "755", "444"]);
      agent.files[path] = `${mode} ${word}\r\n\0`;
      return [bash(`${remove} printf '${word}\\r\\n\\0' > '${path}'; chmod ${mode} '${path}'`)];
    }
    case 4:
      agent.files[path] = `-> ${word}`;
      return [bash(`${remove} ln -s ${word} '${path}'`)];
    default:
      delete agent.files[path];
      return [bash(`${remove} : ${word}`)];
  }
}

test("random edits, commands, rewinds, redos, forks and kills never lose a byte", async () => {
  await forAll(4, async (random) => {
    await using app = new App({ git: random.chance(), files: { "shared.txt": sharedText("top", "bottom") } });
    const open = (more) => app.open({ ...BYPASS, attends: [], ...more });
    let session = await open();
    const user = { files: {}, bottom: "bottom" };
    // `starts` holds the agent's part as it was before each prompt.
    let now = { agent: { files: {}, top: "top" }, starts: [] };
    let redos = [];
    const promptCount = async () => (await session.entries()).filter(({ kind }) => kind === "user").length;

    /** Runs `work` with the session closed, so that another process can have it. */
    async function elsewhere(work) {
      const resume = (await session.client.snapshot()).status.sessionId;
      await session.close();
      await work(["-r", resume, "--dangerously-skip-permissions"]);
      session = await open({ resume });
    }

    for (let step = 0; step < 30; step++) {
      const word = `w${step}w`;
      const index = random.int(0, now.starts.length - 1);
      const action =
        now.starts.length === 0
          ? "turn"
          : random.pick(["turn", "turn", "turn", "user", "user", "rewind", "rewind", "redo", "fork", "kill"]);
      if (action === "turn") {
        now = { agent: structuredClone(now.agent), starts: [...now.starts, now.agent] };
        redos = [];
        await turn(
          app,
          session,
          ...[0, 1, 2].slice(random.int(0, 2)).flatMap((n) => randomCalls(random, now.agent, word + n)),
        );
      } else if (action === "user") {
        const path = random.pick(["mine", "deep/mine"]);
        user.bottom = word;
        user.files[path] = `644 ${word}`;
        app.write({ [path]: word, "shared.txt": sharedText(now.agent.top, word) });
      } else if (action === "rewind") {
        const scope = random.pick(["both", "code", "conversation"]);
        redos.push(now);
        now = {
          agent: scope === "conversation" ? now.agent : now.starts[index],
          starts: scope === "code" ? now.starts : now.starts.slice(0, index),
        };
        await session.submit(`/rewind ${index + 1} ${scope}`);
      } else if (action === "redo" && redos.length > 0) {
        now = redos.pop();
        await session.submit("/redo");
      } else if (action === "fork") {
        now = { agent: now.starts[index], starts: now.starts.slice(0, index) };
        redos = [];
        await session.submit(`/edit-prompt ${index + 1} both`);
      } else if (action === "kill" && random.chance()) {
        // What a killed command leaves may be anybody's, so no rewind takes it unasked.
        user.files[word] = "644 ";
        now = { agent: now.agent, starts: [...now.starts, now.agent] };
        redos = [];
        app.server.script.push(bash(`touch ${word}; kill -9 $PPID`));
        await elsewhere((flags) => app.print("die", ...flags));
        await session.submit("/rewind");
      } else if (action === "kill") {
        await elsewhere(async (flags) => {
          const running = app.start(["--plain", ...flags]);
          running.send("/todos");
          await running.sees(/\S/);
          running.send("/undo");
          await Bun.sleep(random.int(0, 80));
          await running.kill("SIGKILL");
        });
        if ((await promptCount()) < now.starts.length) {
          redos.push(now);
          now = { agent: now.starts.at(-1), starts: now.starts.slice(0, -1) };
        }
      }
      expect({ step, action, tree: treeOf(app.project) }).toEqual({
        step,
        action,
        tree: expectedTree({ agent: now.agent, user }),
      });
      expect(await promptCount()).toBe(now.starts.length);
    }
  });
}, 600_000);
