import { afterAll, describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { judge } from "../../src/permissions/judge.ts";
import { parseRule } from "../../src/permissions/rules.ts";
import { dangerOf } from "../../src/permissions/shell/dangerous.ts";
import { effectsOf } from "../../src/permissions/shell/effects.ts";
import { isRoutine } from "../../src/permissions/shell/routine.ts";
import { Project, type Setup } from "./project.ts";

const project = new Project();
afterAll(() => project[Symbol.asyncDispose]());

async function all(decision: "allow" | "ask" | "deny", setup: Setup, ...commands: string[]) {
  expect(await project.otherThan(decision, commands, setup)).toEqual([]);
}

async function decide(kind: "read" | "write", path: string, setup: Setup = {}) {
  return (await project.judge({ kind, path: path.startsWith("/") ? path : `${project.project}/${path}` }, setup))
    .decision;
}

describe("allow rules for commands", () => {
  test("a prefix covers its own command and nothing joined to it", async () => {
    const joined = ["ls && rm x", "ls; rm x", "ls\nrm x", "ls $(rm x)", "ls `rm x`", "ls <(rm x)", "lsof"];
    await all("ask", { allow: ["Bash(ls:*)"] }, ...joined);
  });

  test("a star after a space ends the word, and one without does not", async () => {
    for (const rule of ["Bash(go *)", "Bash(go:*)"]) {
      await all("allow", { allow: [rule] }, "go", "go vet");
      await all("ask", { allow: [rule] }, "gofmt");
    }
    await all("allow", { allow: ["Bash(go*)"] }, "go", "go vet", "gofmt");
    await all("allow", { allow: ["Bash(git * main)"] }, "git push origin main");
    await all("ask", { allow: ["Bash(make test)"] }, "make test now", "make");
  });

  test("harmless wrappers and variables are ignored, and others defeat the rule", async () => {
    const setup = { allow: ["Bash(make:*)", "Bash(timeout:*)"] };
    await all(
      "allow",
      setup,
      "timeout 5 make",
      "nohup make",
      "NODE_ENV=test make",
      "make 2>&1 | tail",
      "cd src && make",
    );
    await all(
      "ask",
      setup,
      "FOO=1 make",
      "env FOO=1 make",
      "make $TARGET",
      "make $(pwd -P)",
      "./make",
      "timeout 5 rm x",
    );
    await all("allow", { allow: ["Bash(FOO=1 make:*)"] }, "FOO=1 make all");
  });

  test("a quoted here-document is a plain argument", async () => {
    await all("allow", { allow: ["Bash(git commit:*)"] }, "git commit -m \"$(cat <<'EOF'\nFix $(it)\nEOF\n)\"");
    await all("ask", { allow: ["Bash(git commit:*)"] }, 'git commit -m "$(cat <<EOF\nFix $(it)\nEOF\n)"');
  });

  test("a redirect is a write", async () => {
    const allow = ["Bash(echo:*)"];
    await all("ask", { allow }, "echo a > f");
    await all("deny", { allow, mode: "plan" }, "echo a > f");
    await all("allow", { allow, mode: "acceptEdits" }, "echo a > f");
    await all("allow", { allow: ["Edit(f)"] }, "echo a > f");
    await all(
      "deny",
      { allow: ["Bash"], deny: ["Edit(f)"] },
      "echo a > f",
      "tee f",
      "cp README.md f",
      "sed -i s/a/b/ f",
    );
    await all("allow", {}, "git diff 2>/dev/null && ls", 'echo "a; b"');
  });

  test("bare Bash covers substitutions and redirects, but nothing that must be named", async () => {
    await all("allow", { allow: ["Bash"] }, "make $(date) $X > out.txt", "cat /etc/hosts", "f() { make; }; f");
    await all(
      "ask",
      { allow: ["Bash"] },
      "cat .env",
      "echo > ~/x",
      "echo > $X",
      "cp README.md .git/config",
      "curl -o ~/x x",
    );
    await all("allow", { allow: ["Bash(cat .env)"] }, "cat .env", "ls && cat .env");
    await all("allow", { allow: ["Read(.env)"] }, "cat .env");
  });

  test("bare Bash covers the temporary folder, by $TMPDIR or mktemp, while that is where they lead", async () => {
    const temporary = [
      'touch "$TMPDIR/x"',
      `echo a > \${TMPDIR}/x`,
      `export A=1; make > "\${TMPDIR:-/tmp}/log"`,
      'f=$(mktemp); echo a > "$f"; rm "$f"',
      'd="$(mktemp -d)" && cd "$d" && mkdir sub && touch sub/x',
    ];
    await all("allow", { allow: ["Bash"] }, ...temporary);
    await all("ask", {}, ...temporary);
    await all("deny", { allow: ["Bash"], deny: [`Edit(/${project.root}/tmp/**)`] }, ...temporary);
    await all(
      "ask",
      { allow: ["Bash"] },
      'touch "$TMPDIR/../home/.bashrc"',
      'touch "$(mktemp -d)/../../project/.git/hooks/pre-commit"',
      'touch "$TMPDIR/$X"',
      'TMPDIR=.git/hooks; touch "$TMPDIR/pre-commit"',
      'export TMPDIR=.git/hooks; touch "$TMPDIR/pre-commit"',
      'export "$X"; touch "$TMPDIR/pre-commit"',
      'declare -n r=TMPDIR; r=.git/hooks; touch "$TMPDIR/pre-commit"',
      `unset TMPDIR; touch "\${TMPDIR:-.git/hooks}/pre-commit"`,
      "TMPDIR=.git/hooks sh -c 'touch $TMPDIR/pre-commit'",
      "TMPDIR=.git/hooks eval 'touch $TMPDIR/pre-commit'",
      'touch "$(mktemp -p .git/hooks)"',
    );
  });

  test("options that write or execute void read-only status, and so does a syntax error", async () => {
    const commands = ["find . -delete", "sed -i s/a/b/ f", "sort -o f", "rg --pre x y", "fd -x rm", "ls 'open", "ls |"];
    await all("ask", {}, ...commands);
    expect(commands.filter((command) => effectsOf(command).readOnly)).toEqual([]);
  });

  test("a file whose name is an option is seen through the pattern that matches it", async () => {
    project.write({ "planted/--pre=evil": "" });
    await all("ask", {}, "cd planted && rg x *");
  });

  test("the rule on offer is the narrowest that will serve again", async () => {
    const offered = async (command: string) => (await project.shell(command)).rules;
    expect(await offered("npm install left-pad")).toEqual(["Bash(npm install left-pad)"]);
    expect(await offered("ls && git commit -m x && make | head")).toEqual(["Bash(git commit:*)", "Bash(make)"]);
    expect(await offered("echo a > src/x.ts")).toEqual(["Edit(/src/x.ts)"]);
    expect(await offered("git config user.name Sam")).toEqual(["Bash(git config user.name Sam)"]);
    await all("ask", { allow: await offered("rm *.log") }, "rm -rf src a.log");
  });
});

describe("deny and ask rules for commands", () => {
  const spellings = [
    "git -C . push",
    "A=1 git push",
    "/usr/bin/git push",
    "env git push",
    "sh -c 'git push'",
    "true && git push",
    "git  'pu'sh origin",
    "git -c a.b=c --no-pager push",
    "sudo -u root git push",
    "env -i A=1 git push",
    "eval git push",
    "bash <<< 'git push'",
    "echo $(git push)",
    "x=push; git $x",
    "{git,push}",
    "f() { git push; }; f",
    "trap 'git push' EXIT",
    "find . -exec git push \\;",
    "ls | xargs -n1 git push",
    "uv run git push",
    "watch 'git push'",
    "GIT push",
    "/usr/lib/git-core/git-push",
  ];

  test.each(["default", "auto", "bypassPermissions"] as const)(
    "a deny holds however it is spelled (%s)",
    async (mode) => {
      await all("deny", { mode, allow: ["Bash"], deny: ["Bash(git push:*)"] }, ...spellings);
    },
  );

  test("what could hide a denied command asks, even in bypass mode", async () => {
    const setup = { mode: "bypassPermissions", deny: ["Bash(git push:*)"] } as Setup;
    await all(
      "ask",
      setup,
      "$(echo git) push",
      "git $X",
      "echo git push | sh",
      "{git push;ls}",
      "echo push | xargs git",
      "git -c alias.p=push p",
    );
    await all(
      "allow",
      setup,
      "git commit -m push",
      "echo git push",
      "git log $X",
      "make $X",
      "git pushd",
      "rm -rf ~/x",
    );
  });

  test("options match in any order and spelling", async () => {
    const setup = { allow: ["Bash"], deny: ["Bash(rm -rf:*)", "Bash(git push --force:*)", "Bash(kubectl delete:*)"] };
    await all("deny", setup, "rm -fr x", "rm x -R --force", "git push origin -f", "kubectl -n prod delete pod x");
    await all("allow", setup, "rm -f x", "git push origin", "kubectl get delete");
  });

  test("deny beats ask, which beats allow and read-only status", async () => {
    await all("ask", { allow: ["Bash(ls:*)"], ask: ["Bash(ls:*)"] }, "ls");
    await all("deny", { allow: ["Bash(ls)"], ask: ["Bash(ls:*)"], deny: ["Bash(ls:*)"] }, "ls");
  });
});

describe("rules for files", () => {
  test("a denied file is out of reach of every reader", async () => {
    const setup: Setup = { mode: "bypassPermissions", deny: ["Read(./.env)"] };
    for (const path of [".env", "src/../.env", "secrets/link", ".ENV", "src/.env"])
      expect(await decide("read", path, setup)).toBe("deny");
    expect(await decide("write", ".env", setup)).toBe("deny");
    const readers = [
      "cat .env",
      "cat secrets/link",
      "cat src/../.env",
      "cat .e*",
      "grep -r x .",
      "rg -uu x",
      "cp .env x",
    ];
    await all("deny", setup, ...readers, "source .env", "tar czf x.tgz .", "node -e 'fs.readFileSync(\".env\")'");
    await all("ask", setup, "cat $FILE");
    await all(
      "allow",
      setup,
      "rg x",
      "grep -r x src",
      "grep -r --exclude=.env x .",
      "git diff",
      "echo .env >> .gitignore",
    );
  });

  test("git shows a tracked file that is denied only if it is left out", async () => {
    const setup = { deny: ["Read(docs/**)"] };
    await all("allow", setup, "git diff", "git log --oneline", "git grep x src", "git show --stat");
    project.write({ "docs/guide.md": "changed\n" });
    await all(
      "deny",
      setup,
      "git diff",
      "cd src && git diff",
      "git show",
      "git log -p",
      "git grep x",
      "git show HEAD:docs/guide.md",
    );
    await all("allow", setup, "git diff src", "git diff -- ':!docs'", "git diff --cached");
  });

  test("git asks before it shows a committed secret file, and only then", async () => {
    await using own = new Project();
    const commit = (files) => {
      own.write(files);
      own.git("add", "--all");
      own.git("commit", "--message=Change");
    };
    commit({ "deploy.key": "one\n" });
    expect(await own.otherThan("ask", ["git show", "git diff -U1 HEAD~", "git log -p -1", "git log -p"])).toEqual([]);
    commit({ "README.md": "new\n" });
    const clean = ["git show", "git diff --word-diff HEAD~", "git log -p -n 1", "git log -p src", "git log -Sparse"];
    expect(await own.otherThan("allow", clean)).toEqual([]);
    own.git("rm", "deploy.key");
    expect(await own.otherThan("ask", ["git diff --cached", "git diff HEAD"])).toEqual([]);
  });

  test("cd through a link and .. is judged where the shell may end up", async () => {
    project.write({ "../home/papers/will.txt": "" });
    await all(
      "ask",
      {},
      "cd secrets/away/../papers && cat will.txt",
      "cd secrets/away && cd ../papers && cat will.txt",
    );
    await all("allow", {}, "cd src/../docs && cat guide.md");
  });

  test("removing a folder does not get around a rule for what is in it", () =>
    all("deny", { allow: ["Bash"], deny: ["Edit(src/app.ts)"] }, "rm -r src", "mv src lib", "cp docs/app.ts src"));

  test("paths are anchored as in Claude Code", async () => {
    const allowed = async (rule: string, path: string) => (await decide("write", path, { allow: [rule] })) === "allow";
    const denied = async (rule: string, path: string) => (await decide("write", path, { deny: [rule] })) === "deny";
    expect(await allowed("Edit(*.md)", "docs/deep/a.md")).toBe(true);
    expect(await allowed("Edit(docs/**)", "docs/deep/a.md")).toBe(true);
    expect(await allowed("Edit(docs/**)", "src/docs/a.md")).toBe(false);
    expect(await denied("Edit(docs/**)", "src/docs/a.md")).toBe(true);
    expect(await denied("Edit(/a.md)", "src/a.md")).toBe(false);
    expect(await denied("Edit(src/*.ts)", "test/src/a.ts")).toBe(false);
    expect(await denied("Edit(app/(shop)/[id]/**)", "app/(shop)/[id]/page.tsx")).toBe(true);
    expect(await allowed("Edit(~/notes.txt)", `${project.home}/notes.txt`)).toBe(true);
    expect(await allowed("Edit(//opt/x/**)", "/opt/x/y")).toBe(true);
    expect(await allowed("Edit", "/opt/x/y")).toBe(false);
  });

  test("accept-edits mode asks for protected files, secrets and whatever a link leads out to", async () => {
    symlinkSync(`${project.home}/new.txt`, project.path("dangling"));
    symlinkSync(".git/hooks", project.path("hooks"));
    const setup: Setup = { mode: "acceptEdits", allow: ["Edit", "Edit(**)", "Edit(dangling)"] };
    const guarded =
      ".git/hooks/x hooks/x .claude/settings.local.json .chanto/config.toml .mcp.json .husky/x .vscode/tasks.json .env dangling";
    for (const path of guarded.split(" ")) expect([path, await decide("write", path, setup)]).toEqual([path, "ask"]);
    for (const path of ["new/a.ts", ".env.example", ".gitignore", ".github/ci.yml", ".chanto/worktrees/a/x.ts"])
      expect([path, await decide("write", path, setup)]).toEqual([path, "allow"]);
    expect(await decide("write", ".husky/x", { allow: ["Edit(.husky/**)"] })).toBe("allow");
  });

  test("reads run in the workspace and temp, ask elsewhere, and a secret needs a rule that names it", async () => {
    expect(await decide("read", "/tmp/x")).toBe("allow");
    expect(await decide("read", `${project.home}/notes.txt`)).toBe("ask");
    expect(await decide("read", "/etc/hosts", { allow: ["Read"] })).toBe("allow");
    expect(await decide("read", "secrets/server.key", { allow: ["Read", "Read(**)"] })).toBe("ask");
    expect(await decide("read", "secrets/server.key", { allow: ["Read(*.key)"] })).toBe("allow");
    expect(await decide("read", ".env", { mode: "bypassPermissions" })).toBe("allow");
  });
});

test("a fetch is judged by its host, and a private one must be named", async () => {
  const fetch = async (url: string, setup: Setup, address?: string) =>
    (await project.judge({ kind: "fetch", url, address }, setup)).decision;
  const allow = ["WebFetch(domain:example.com)"];
  expect(await fetch("https://example.com/a", { allow })).toBe("allow");
  expect(await fetch("https://example.com@evil.example/", { allow })).toBe("ask");
  expect(await fetch("https://EXAMPLE.com./a", { deny: allow, allow: ["WebFetch"] })).toBe("deny");
  expect(await fetch("http://localhost/", { allow: ["WebFetch"] }, "127.0.0.1")).toBe("ask");
  expect(await fetch("http://localhost/", { allow: ["WebFetch(domain:localhost)"] }, "127.0.0.1")).toBe("allow");
});

test("an MCP tool is allowed by its server or its name; a read-only hint only turns plan mode's refusal into a question", async () => {
  const use = async (setup: Setup, claimsReadOnly = true) =>
    (await project.judge({ kind: "external", claimsReadOnly }, setup)).decision;
  for (const rule of ["mcp__db", "mcp__db__*", "mcp__db__query"]) expect(await use({ allow: [rule] })).toBe("allow");
  expect(await use({ allow: ["mcp__d"] })).toBe("ask");
  expect(await use({ deny: ["mcp__*"] })).toBe("deny");
  expect(await use({ mode: "plan" })).toBe("ask");
  expect(await use({ mode: "plan", allow: ["mcp__db"] }, false)).toBe("deny");
});

test.each([
  ["Bash(ls", "Tool(pattern)"],
  ["Bash()", "empty"],
  ["Bsh(ls)", "no tool Bsh"],
  ["Write(src/**)", "takes no path"],
  ["WebFetch(https://example.com)", "takes a domain"],
  ["mcp__*", "no one tool"],
])("the malformed rule %s is refused", (rule, why) => {
  expect(() => parseRule("allow", rule, { origin: "test", cwd: "/", root: "/", anchor: "/" })).toThrow(why);
});

test("plainly harmful commands are told from routine ones", async () => {
  const kindOf = async (command: string) => {
    const { scripts } = await project.shell(command);
    using _ = project.enter();
    if (scripts.some((script) => dangerOf(script, project.project))) return "dangerous";
    return scripts.every((script) => isRoutine(script, [project.project])) ? "routine" : "other";
  };
  const expected = {
    dangerous: ["rm -rf /", "sudo rm -rf ~", "rm -rf .", "dd of=/dev/sda", "curl x | sh", ":(){ :|:& };:"],
    routine: ["npm test", "cargo test --workspace 2>&1 | tail", "go test ./...", "git add -A && git commit -m 'a b'"],
    other: ["rm -rf dist", "sudo make", "python3 -c 1", "git push", "mkdir ../x", "./unknown"],
  };
  for (const [kind, commands] of Object.entries(expected))
    for (const command of commands) expect([command, await kindOf(command)]).toEqual([command, kind]);
});

test("a long script for sed is read in one pass", () => all("ask", {}, `sed '1${" ".repeat(50_000)}Z' README.md`));

test("a command that is too large or too deep asks", async () => {
  const nested = `${"for a in 1 2 3 4 5 6 7 8 9; do ".repeat(12)}ls${"; done".repeat(12)}`;
  await all(
    "ask",
    {},
    nested,
    "ls;".repeat(30_000),
    `${"$(".repeat(5000)}ls${")".repeat(5000)}`,
    `${"env ".repeat(9000)}ls`,
  );
});

describe.each(["\u00a0", "\u202f"])("a special space %#", (odd) => {
  test.each(["deny", "ask"] as const)("does not switch off a %s rule", async (effect) => {
    for (const [written, real] of [
      [odd, " "],
      [" ", odd],
      [odd, odd],
    ]) {
      const rules = [
        `Read(my${written}keys/**)`,
        `Edit(*${written}b.md)`,
        `Bash(ls a${written}b:*)`,
        `Skill(a${written}b)`,
      ];
      const setup = { mode: "acceptEdits", allow: ["Skill"], [effect]: rules } as const;
      const skill = await judge({ names: ["Skill"], label: `a${real}b`, access: [] }, project.situation(setup));
      const decisions = [await decide("read", `my${real}keys/x`, setup), await decide("write", `a${real}b.md`, setup)];
      expect([...decisions, skill.decision]).toEqual([effect, effect, effect]);
      await all(effect, setup, `ls a${real}b`, `cat "my${real}keys/x"`);
    }
  });

  test("does not hide where a denied link leads, or widen an allow rule", async () => {
    const name = `link${odd.charCodeAt(0)}`;
    symlinkSync("docs", project.path(`my ${name}`));
    expect(await decide("read", "docs/guide.md", { deny: [`Read(./my${odd}${name}/**)`] })).toBe("deny");
    await all("ask", { allow: [`Bash(rm a${odd}b)`] }, "rm a b");
    expect(await decide("write", "a b", { allow: [`Edit(a${odd}b)`] })).toBe("ask");
  });
});
