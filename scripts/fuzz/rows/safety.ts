import assert from "node:assert/strict";
import { coversPath } from "../../../src/permissions/path-rules.ts";
import { matchesWildcard, parseRule } from "../../../src/permissions/rules.ts";
import { analyze } from "../../../src/permissions/shell/analyze.ts";
import { matchesText } from "../../../src/permissions/shell/command-rules.ts";
import { effectsOf } from "../../../src/permissions/shell/effects.ts";
import { Redactor } from "../../../src/workspace/secrets/redactor.ts";
import { secretsIn } from "../../../src/workspace/secrets/values.ts";
import type { Row } from "../row.ts";

const SOURCE = { origin: "test", cwd: "/p", anchor: "/p", root: "/p" };
const SECRET = "q7Zk29xVbn41LmPw83Rt";

/** The commands are only analyzed, never run. */
export const SAFETY_ROWS: Row[] = [
  {
    name: "permission rules",
    seeds: [
      "Bash(git log:*)",
      "Read(./src/**/*.{ts,js})",
      "Edit(/a/[b-c]?/*)",
      "WebFetch(domain:*.a.test)",
      "mcp__a__*",
    ],
    check(input) {
      const rule = parseRule("deny", input, SOURCE);
      if (rule.tool === "Bash") matchesText(rule, `git log ${"a ".repeat(20)}`);
      if (["Read", "Edit"].includes(rule.tool)) coversPath(rule, `/p/src/${"a/".repeat(20)}b.ts`);
      matchesWildcard(input, "a".repeat(40));
    },
  },
  {
    name: "shell analysis",
    seeds: [
      `A=1 git -C src log --oneline | grep -e "a$(pwd)" > out.txt 2>&1 && cd x; ls {a,b}/*.ts`,
      "for f in a b; do if [[ -f $f ]]; then sed -n '1,5p' \"$f\"; fi; done",
      "cat <<EOF | xargs -n1 timeout 5 env bash -c 'echo $0'\n`date` $((1+2))\nEOF",
      "f() { find . -name '*.o' -exec wc {} +; }; case $1 in a) f <(awk '{print $1}' x);; esac # c",
    ],
    check(input) {
      analyze(input);
      assert(!effectsOf(`touch x\n${input}`).readOnly, "what follows a write hides it");
    },
  },
  {
    name: "redaction",
    seeds: [
      `Authorization: Bearer ${"aB3".repeat(12)} https://me:pa55word@host.test/ ghp_${"a1B2".repeat(9)}`,
      `-----BEGIN PRIVATE KEY-----\n${"MIIE".repeat(16)}\n-----END PRIVATE KEY-----\neyJhbGciOiJI.eyJzdWIiOiIx.c2lnbmF0dXJl`,
      `api_key = "sk-${"x9Y".repeat(14)}" ${btoa(SECRET)} [REDACTED:KEY]`,
    ],
    check(input, random) {
      const redactor = new Redactor();
      redactor.learn("KEY", SECRET);
      const at = random.int(0, input.length);
      assert(!redactor.redact(input.slice(0, at) + SECRET + input.slice(at)).includes(SECRET), "the secret shows");
      redactor.unfinishedFrom(input);
      secretsIn("DATABASE_URL", input, true);
    },
  },
];
