import { expect, test } from "bun:test";
import { compileSchema } from "../../src/features/structured-output/validator.ts";
import { App, call } from "../support/index.ts";

const schema = {
  type: "object",
  properties: { name: { type: "string" } },
  required: ["name"],
  additionalProperties: false,
};
const FLAG = `--json-schema=${JSON.stringify(schema)}`;
const answer = (input) => call("StructuredOutput", input);

test("an invalid answer goes back to the model, and a valid one is all of stdout", async () => {
  await using app = new App({ script: [answer({ name: 7, extra: 1 }), "It is Ada.", answer({ name: "Ada" })] });
  expect(await app.print("hi", FLAG, "--tools=")).toMatchObject({ code: 0, stdout: '{"name":"Ada"}\n' });
  expect(app.server.last.body.tools[0].function.parameters).toEqual(schema);
  expect(app.server.last.lastResult).toContain("/name must be string");
  expect(app.server.last.lastResult).toContain('"extra"');
});

test("five invalid answers fail the run", async () => {
  await using app = new App({ otherwise: answer({}) });
  const { code, json } = await app.print("hi", FLAG, "--output-format=json");
  expect(json()).toMatchObject({ subtype: "error_max_structured_output_retries", is_error: true });
  expect([code, app.server.requests.length]).toEqual([1, 5]);
});

test("a model that never answers leaves stdout empty and the exit code 1", async () => {
  await using app = new App({ otherwise: "Ada" });
  expect(await app.print("hi", FLAG)).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("never called"),
  });
});

test("a bad schema stops the run before the model is asked", async () => {
  await using app = new App();
  for (const bad of ["{", '{"type":"thing"}', '{"$ref":"#/nowhere"}', '{"type":"array"}']) {
    const { code, stdout, stderr } = await app.print("hi", "--json-schema", bad, "--output-format=stream-json");
    expect([code > 0, stdout, stderr.includes("--json-schema")]).toEqual([true, "", true]);
  }
  expect(app.server.requests).toEqual([]);
});

test.each([
  { $schema: "http://json-schema.org/draft-07/schema#", items: [{ type: "string" }] },
  { $schema: "https://json-schema.org/draft/2019-09/schema", items: [{ type: "string" }] },
  { $schema: "https://json-schema.org/draft/2020-12/schema", prefixItems: [{ type: "string" }] },
  { prefixItems: [{ type: "string" }] },
  { $async: true, items: { $ref: "#/$defs/word" }, $defs: { word: { type: "string", format: "anything" } } },
])("each draft is checked by its own rules: %j", async (given) => {
  const validate = await compileSchema(given, "--json-schema");
  expect([validate(["a"]), validate([1])]).toEqual([undefined, "/0 must be string"]);
});
