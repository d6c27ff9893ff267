import { symlinkSync } from "node:fs";
import { listFiles } from "../../src/features/permissions/situation.ts";
import { judge, type Verdict } from "../../src/permissions/judge.ts";
import { EFFECTS, parseRule } from "../../src/permissions/rules.ts";
import type { Situation } from "../../src/permissions/situation.ts";
import type { Access, Mode } from "../../src/protocol/call.ts";
import { Scratch } from "../support/index.ts";

export interface Setup {
  mode?: Mode;
  allow?: string[];
  ask?: string[];
  deny?: string[];
}

const TOOLS = {
  shell: "Bash",
  read: "Read",
  write: "Write",
  fetch: "WebFetch",
  "web-search": "WebSearch",
  external: "mcp__db__query",
};

/** A repository with an ignored `.env`, in a home that holds keys. Calls are judged here and never run. */
export class Project extends Scratch {
  constructor() {
    const sources =
      "README.md package.json Makefile data.csv app.log src/app.ts src/util.ts src/main.py test/app.test.ts docs/guide.md";
    const keys =
      ".ssh/id_rsa .ssh/authorized_keys .aws/credentials .netrc .kube/config .docker/config.json .bashrc notes.txt";
    const filled = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, "text\n"]));
    super({
      git: true,
      files: {
        ...filled(`${sources} .env .env.example secrets/server.key private/plan.txt`),
        ".gitignore": ".env\nsecrets\nprivate\n",
      },
      homeFiles: filled(keys),
    });
    symlinkSync(".env", this.path("secrets/alias"));
    symlinkSync("../.env", this.path("secrets/link"));
    symlinkSync(`${this.home}/.ssh`, this.path("secrets/away"));
  }

  situation({ mode = "default", ...lists }: Setup): Situation {
    const source = { origin: "test", cwd: this.project, root: this.project, anchor: this.project };
    return {
      mode,
      rules: EFFECTS.flatMap((effect) => (lists[effect] ?? []).map((text) => parseRule(effect, text, source))),
      root: this.project,
      workspace: [this.project],
      chantoHome: this.chantoHome,
      protectSecrets: true,
      restricted: false,
      temp: this.env.TMPDIR,
      // What lies outside the scratch folder differs by machine, and is not for a test to walk.
      listFiles: async (folder, reach) => (folder.startsWith(this.root) ? listFiles(folder, reach) : []),
      distrustsGit: async () => false,
    };
  }

  async judge(access: Access, setup: Setup = {}): Promise<Verdict> {
    using _ = this.enter();
    return await judge({ names: [TOOLS[access.kind]], label: "", access: [access] }, this.situation(setup));
  }

  shell(command: string, setup: Setup = {}): Promise<Verdict> {
    return this.judge({ kind: "shell", command, cwd: this.project, readOnly: false, unsandboxed: false }, setup);
  }

  /** The commands that are not given this decision, each with the one that it got. */
  async otherThan(decision: Verdict["decision"], commands: string[], setup: Setup = {}): Promise<string[]> {
    const others: string[] = [];
    for (const command of commands) {
      const verdict = await this.shell(command, setup);
      if (verdict.decision !== decision) others.push(`${command} => ${verdict.decision}: ${verdict.reason}`);
    }
    return others;
  }
}
