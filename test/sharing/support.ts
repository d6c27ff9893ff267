import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type App, call, calls, type Step, writeFiles } from "../support/index.ts";

export const SECRET = "hunter2-Zq81xk29Lp0w";
export const MARKUP = `</script><img src="http://127.0.0.1:1/x" onerror="document.title='run'"><!--`;
export const FILES = {
  ".env": `DB_PASSWORD=${SECRET}\n`,
  "cart.py": "def total(gross, discount):\n    net = gross - discount\n    return round(net, 2)\n",
};

const ANSWER = `## The cause

The discount was taken off as **cents**, not as a share. \`total()\` in cart.py now multiplies:

\`\`\`python
net = gross * (1 - discount / 100)  # a long comment that is wider than a phone's screen can show at once
\`\`\`

| Case | Before | After |
| --- | ---: | ---: |
| 10% off 2400 | 2390 | 2160 |

- See [the docs](https://example.com/docs), not [this](javascript:alert(1)) or ![that](http://127.0.0.1:1/p.png)
- Markup stays text: ${MARKUP}`;

/** A turn with thinking, parallel calls, a failure, an edit, markup and a secret. */
export function busyTurn(app: App): Step[] {
  return [
    {
      reasoning: "The test names the cart, so I will start there.",
      text: "I will look at the cart and run its test.",
      ...calls(
        ["Read", { file_path: "cart.py" }],
        ["Bash", { command: `cat .env; echo $HOME/notes; printf '\\033[31mFAILED\\033[0m 2390 != 2160\\n'; exit 1` }],
      ),
    },
    call("Edit", { file_path: app.path("cart.py"), old_string: "- discount", new_string: "* (1 - discount / 100)" }),
    { text: ANSWER, usage: { input: 12_000, output: 300 } },
  ];
}

/** Runs that turn with redaction off, and returns the session's id. */
export async function playBusyTurn(app: App, prompt = `Fix the cart's discount. ${MARKUP}`): Promise<string> {
  writeFiles(app.chantoHome, {
    "config.toml": `${readFileSync(join(app.chantoHome, "config.toml"), "utf8")}\n[secrets]\nredact = false\n`,
  });
  app.write(FILES);
  app.server.script.push(...busyTurn(app));
  return (await app.print(prompt, "--dangerously-skip-permissions", "--output-format", "json")).json().session_id;
}

export async function share(app: App, ...words: string[]): Promise<{ path: string; page: string }> {
  const path = (await app.run(["share", ...words])).stdout.trim();
  return { path, page: readFileSync(path, "utf8") };
}

/** Puts a recorded transcript where Claude Code would have saved it for this project. */
export function saveAsClaude(app: App, name: string, change = (text: string) => text): { id: string; path: string } {
  const text = readFileSync(join(import.meta.dir, "fixtures", `${name}.jsonl`), "utf8");
  const id = /"sessionId":"([^"]+)"/.exec(text)?.[1] ?? "";
  const path = join(app.home, ".claude/projects", app.project.replace(/[^a-zA-Z0-9]/g, "-"), `${id}.jsonl`);
  writeFiles(app.home, { [path]: change(text.replaceAll("/scratch/project", app.project)) });
  return { id, path };
}
