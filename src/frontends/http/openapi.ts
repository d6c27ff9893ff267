import * as z from "zod";
import { VERSION } from "../../platform/version.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { errorReply, type Route } from "./route.ts";

/** An OpenAPI 3.1 description, made from the schemas that the routes check with. */
export function describeApi(routes: readonly Route[]): JsonObject {
  const schemas: JsonObject = {};

  /** A schema with an `id` becomes a component. */
  function convert(schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
    const text = JSON.stringify(z.toJSONSchema(z.object({ schema }), { io }));
    const { properties, $defs } = JSON.parse(text.replaceAll('"#/$defs/', '"#/components/schemas/'));
    Object.assign(schemas, $defs);
    return properties.schema;
  }

  // Replies are described as inputs are, which leaves room for keys that a later version adds.
  const content = (schema: z.ZodType, type = "application/json"): JsonObject => ({
    [type]: { schema: convert(schema, "input") },
  });

  function operation({
    path,
    name,
    summary,
    access,
    query,
    body,
    takesFile,
    status,
    reply,
    streams,
  }: Route): JsonObject {
    const text = { type: "string" };
    const parameters = [
      ...path.matchAll(/:(\w+)/g).map(([, name]) => ({ name, in: "path", required: true, schema: text })),
      // What a query's text is read as.
      ...Object.entries(query ? (convert(query, "output").properties ?? {}) : {}).map(([name, schema]) => ({
        name,
        in: "query",
        schema,
      })),
      ...(streams ? [{ name: "Last-Event-ID", in: "header", schema: text }] : []),
    ];
    const success = streams
      ? {
          description: "Server-sent events. The schema is that of each event's data",
          content: content(reply, "text/event-stream"),
        }
      : { description: "Success", content: content(reply) };
    return {
      operationId: name,
      summary,
      parameters,
      ...(access === "open" && { security: [] }),
      ...(body && { requestBody: { required: !body.safeParse({}).success, content: content(body) } }),
      ...(takesFile && { requestBody: { required: true, content: { "application/octet-stream": {} } } }),
      responses: { [status ?? 200]: success, default: { description: "Failure", content: content(errorReply) } },
    };
  }

  const paths = [...Map.groupBy(routes, ({ path }) => path.replace(/:(\w+)/g, "{$1}"))].map(([path, group]) => [
    path,
    Object.fromEntries(group.map((route) => [route.method.toLowerCase(), operation(route)])),
  ]);
  return {
    openapi: "3.1.0",
    info: { title: "Chanto", version: VERSION },
    security: [{ token: [] }],
    paths: Object.fromEntries(paths),
    components: { schemas, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  };
}
