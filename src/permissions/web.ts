import type { Access } from "../protocol/call.ts";
import { matchesWildcard, type Rule } from "./rules.ts";
import { type Concern, NO_RULE, ruleConcern } from "./situation.ts";

export function fetchConcern(
  { url, address }: Extract<Access, { kind: "fetch" }>,
  rules: readonly Rule[],
): Concern | undefined {
  const parsed = URL.parse(url);
  if (!parsed?.hostname) return { level: "guarded", reason: "the address names no host" };
  const host = parsed.hostname.replace(/\.$/, "");
  const matches = ({ tool, spec = "domain:*" }: Rule): boolean => {
    const pattern = spec.slice("domain:".length).toLowerCase().replace(/\.$/, "");
    return tool === "WebFetch" && (matchesWildcard(pattern, host) || pattern === parsed.host);
  };
  const against = ruleConcern(rules, matches);
  if (against) return against;

  const allowing = rules.filter((rule) => rule.effect === "allow" && matches(rule));
  const rule = `WebFetch(domain:${host})`;
  if (address === undefined) return allowing.length > 0 ? undefined : { level: "plain", reason: NO_RULE, rule };
  if (allowing.some(({ spec }) => spec !== undefined && !spec.includes("*"))) return undefined;
  return { level: "guarded", reason: `${host} is on this machine or a private network (${address})`, rule };
}
