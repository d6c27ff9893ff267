import type { Agent } from "../../agent/agent.ts";
import type { View } from "../../protocol/view.ts";
import { outwardText } from "../secrets/outward.ts";
import { type Route, routesOf } from "./routes.ts";

const ON_REQUEST =
  "Only when you ask: /share --gist, /pr-comments, a run's pull request, /login, /mcp login, /models, /doctor, " +
  "/upgrade, and downloads of models and plugins. Chanto has no telemetry, and /feedback sends nothing.";

export async function privacyView(agent: Agent): Promise<View> {
  const clean = outwardText(agent);
  const routes = await routesOf(agent);
  const leaving = routes.filter(({ stop }) => stop !== undefined);
  const staying = routes.filter(({ stop }) => stop === undefined);
  const row = ({ name, what, stop }: Route): string[] => [name, what, stop ?? []].flat().map(clean);
  const tables: Extract<View, { kind: "table" }>[] = [
    { kind: "table", title: "May leave this machine", columns: ["", "What", "To stop it"], rows: leaving.map(row) },
    { kind: "table", title: "Stays here, unless a local server passes it on", rows: staying.map(row) },
  ];
  const redaction: View = agent.settings.secrets.redact
    ? { kind: "text", text: "Secrets that Chanto recognizes are redacted before a model sees them.", tone: "dim" }
    : { kind: "text", text: "Secrets reach the model as they are. To stop: secrets.redact = true.", tone: "warning" };
  return {
    kind: "group",
    views: [
      ...tables.filter(({ rows }) => rows.length > 0),
      redaction,
      { kind: "text", text: ON_REQUEST, tone: "dim" },
    ],
  };
}
