import type { Connection } from "../../extensions/mcp/connection.ts";
import { oneLine, plural } from "../../platform/text.ts";
import { type McpTool, qualified } from "./tools.ts";

const MAX_LISTING_BYTES = 4500;
const HINT_COLUMNS = 70;

/** Each server's part of the list of deferred tools: with hints, as bare names or as the first few, whichever fits. */
export function deferredListing(tools: McpTool[]): Map<Connection, string> {
  const groups = [...Map.groupBy(tools, ({ connection }) => connection)];
  const share = MAX_LISTING_BYTES / groups.length;
  const written = (write: (own: McpTool[], prefix: string) => string): Map<Connection, string> =>
    new Map(groups.map(([connection, own]) => [connection, write(own, qualified(connection.name))]));
  const fits = (listing: Map<Connection, string>): boolean =>
    Buffer.byteLength([...listing.values()].join("\n")) <= MAX_LISTING_BYTES;

  const hinted = written((own) => own.map((tool) => `${tool.name}: ${hintOf(tool)}`).join("\n"));
  if (fits(hinted)) return hinted;
  const named = written((own, prefix) => names(own, prefix, Infinity));
  return fits(named) ? named : written((own, prefix) => names(own, prefix, share));
}

export function hintOf({ description }: McpTool): string {
  return oneLine(description.trim().split(/(?<=\.)\s|\n/, 1)[0] ?? "", HINT_COLUMNS);
}

function names(tools: McpTool[], prefix: string, room: number): string {
  let used = prefix.length;
  const listed = tools
    .map(({ name }) => name.replace(prefix, ""))
    .filter((name) => {
      used += name.length + 1;
      return used <= room;
    });
  const left = tools.length - listed.length;
  return `${prefix}{${listed.join(",")}}${left > 0 ? ` and ${plural(left, "other")}` : ""}`;
}
