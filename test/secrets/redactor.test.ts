import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { MIN_TEXT, Needles } from "../../src/workspace/secrets/needles.ts";
import { Redactor } from "../../src/workspace/secrets/redactor.ts";
import { secretsIn } from "../../src/workspace/secrets/values.ts";
import { Output } from "../../src/workspace/shell/output.ts";
import { forAll, Scratch } from "../support/index.ts";

// Made up, and put together here so that secret scanners leave this file alone.
const noise = (length) => "q7Zk2Wm9Xp4Rt8Vb".repeat(length).slice(0, length);
const VALUE = "pa ss/w0rd+Qx7&Lm3!";
const LONG = `k-${Bun.SHA512.hash("long", "base64url")}`;
const KEY_LINES = ["a", "b", "c"].map((seed) => Bun.SHA384.hash(seed, "base64"));
const border = (word) => `-----${word} RSA PRIVATE KEY-----`;
const PEM = [border("BEGIN"), ...KEY_LINES, "AbCd==", border("END")].join("\n");
const base64 = (text) => Buffer.from(text).toString("base64");

function knowing() {
  const redactor = new Redactor();
  redactor.learn("DB_PASSWORD", VALUE);
  redactor.learn("LONG_TOKEN", LONG);
  return redactor;
}

test("a known value goes in its plain, URL and base64 forms", () => {
  const redactor = knowing();
  for (const form of [
    VALUE,
    encodeURIComponent(VALUE),
    new URLSearchParams({ p: VALUE }).toString().slice(2),
    base64(VALUE),
  ])
    expect(redactor.redact(`a ${form} b`)).toBe("a [REDACTED:DB_PASSWORD] b");
  for (const prefix of ["u:", "me:", "you:"])
    expect(redactor.redact(base64(`${prefix}${VALUE}\n`))).toMatch(/^.{0,6}\[REDACTED:DB_PASSWORD\].{0,5}$/);
  expect(redactor.redact(base64(`${LONG}\n`).replace(/.{76}/g, "$&\n"))).toMatch(/^\[REDACTED:LONG_TOKEN\].{0,5}$/);
});

test.each([
  [`sk-ant-api03-${noise(40)}`, "[REDACTED:API_KEY]"],
  [`-ghp_${noise(36)}`, "-[REDACTED:GITHUB_TOKEN]"],
  [`id=AKIA${noise(16).toUpperCase()}`, "id=[REDACTED:AWS_ACCESS_KEY_ID]"],
  [`xoxb-1234-${noise(24)}`, "[REDACTED:SLACK_TOKEN]"],
  [`eyJ${noise(17)}.eyJ${noise(20)}.${noise(30)}.`, "[REDACTED:JWT]."],
  [`Authorization: Bearer ${noise(24)}`, "Authorization: Bearer [REDACTED:BEARER_TOKEN]"],
  ["postgres://app:p@ss1word@db/x", "postgres://app:[REDACTED:URL_PASSWORD]@db/x"],
  [`a\n${PEM}\nb`, "a\n[REDACTED:PRIVATE_KEY]\nb"],
  [JSON.stringify({ key: PEM }), '{"key":"[REDACTED:PRIVATE_KEY]"}'],
  [`1\t${border("BEGIN")}\n2\t${KEY_LINES[0]}`, "1\t[REDACTED:PRIVATE_KEY]"],
  [`${KEY_LINES[2]}\nAbCd==\n${border("END")}`, "[REDACTED:PRIVATE_KEY]"],
])("a recognizable secret goes, once and for all (%#)", (text, expected) => {
  const redactor = new Redactor();
  expect([redactor.redact(text), redactor.redact(expected)]).toEqual([expected, expected]);
});

test.each([
  "postgres://postgres:postgres@localhost:5432/app",
  "https://user:$TOKEN@host http://localhost:3000/@scope/name",
  "task-runner-for-the-whole-project-2024 sk-learn-is-a-library-for-python",
  "Bearer authentication-is-required",
  `if (pem.startsWith("${border("BEGIN")}")) return;`,
  `commit ${Bun.SHA1.hash("a", "hex")} sha512-${Bun.SHA512.hash("a", "base64")}`,
])("ordinary text stays (%#)", (text) => {
  expect(knowing().redact(text)).toBe(text);
});

test("only values that could be secrets are learnt", () => {
  const learnt = (line, inFile = true) => secretsIn(...line.split("="), inFile);
  const ordinary = [
    ...[
      "DB_PASSWORD=postgres",
      "USE_TOKEN=true",
      "API_KEY=your-api-key-here",
      "SORT_KEY=created_at",
      "NODE_ENV=development",
    ],
    ...[
      "PASSWORD_FILE=/run/secrets/db",
      "MODEL=claude-sonnet-4-5-20250929",
      "URL=http://localhost:3000",
      "API_KEY=ollama",
    ],
  ];
  expect(ordinary.flatMap((line) => learnt(line))).toEqual([]);
  for (const line of [
    "DB_PASSWORD=hunter2hunter2",
    "A_SECRET=correct horse battery",
    "MY_TOKEN=super-secret-value",
    `ANY=${noise(20)}`,
  ])
    expect(learnt(line)).toEqual([line.split("=")[1]]);
  expect(learnt("DATABASE_URL=mysql://a:Tr0ub4dor3@db/x", false)).toEqual(["Tr0ub4dor3"]);
  expect(learnt(`GIT_COMMIT=${noise(40)}`, false)).toEqual([]);
});

test("no chunk border, live tail, cut or spill file shows any part of a secret", async () => {
  await using scratch = new Scratch();
  const wrapped = base64(LONG).replace(/.{76}/g, "$&\n");
  const secrets = [VALUE, LONG, PEM, wrapped, `ghp_${noise(36)}`, `Bearer ${noise(24)}`, "x://u:q7Zk2Wm9@h"];
  const pieces = [VALUE, LONG, ...KEY_LINES, base64(LONG), noise(32)].flatMap((secret) =>
    secret.slice(0, -4).match(/.{5}/g),
  );
  let files = 0;
  await forAll(150, (random) => {
    const output = new Output(knowing(), () => join(scratch.root, `spill-${files++}`));
    const filler = () => random.text(6, ["word ", "\n", "é ", "\r\n", "- ".repeat(random.chance(0.05) ? 70_000 : 30)]);
    const parts = Array.from({ length: 6 }, () => [filler(), random.pick(secrets), " "]).flat();
    const seen = [];
    for (const part of parts)
      for (const chunk of random.split(Buffer.from(part), part.length > 1000 ? 60_000 : 30)) {
        output.write(chunk);
        if (random.chance(0.3))
          seen.push(random.chance(0.7) ? output.peek(random.int(1, 300)) : output.read(random.int(20, 300)));
      }
    output.end();
    seen.push(output.read(200), output.spillPath ? readFileSync(output.spillPath, "utf8") : "");
    const all = seen.join("");
    expect(pieces.filter((piece) => all.includes(piece))).toEqual([]);
  });
});

test("reads in any rhythm add up to the whole output", async () => {
  await forAll(200, (random) => {
    const text = random.text(60);
    const output = new Output(knowing(), () => "");
    let read = "";
    for (const chunk of random.split(Buffer.from(text))) {
      output.write(chunk);
      if (random.chance()) read += output.read(10_000);
    }
    output.end();
    expect(read + output.read(10_000)).toBe(text);
  });
});

test("one pass finds each known string wherever it stands", () =>
  forAll(500, (random) => {
    const letters = ["a", "a", "b", "你", "👍"];
    const known = new Set(random.list(6, () => random.text(12, letters).padEnd(MIN_TEXT, "a")));
    const text = random.text(20, [...letters, ...known]);
    const needles = new Needles();
    for (const needle of known) needles.add(needle, needle);
    const expected = [];
    for (let start = 0; start < text.length; start++)
      for (const name of known)
        if (text.startsWith(name, start)) expected.push({ start, end: start + name.length, name });
    expect(needles.find(text).sort((a, b) => a.start - b.start)).toEqual(expected);
  }));
