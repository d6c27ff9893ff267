import { type Access, isReadOnly } from "../protocol/call.ts";
import { contentConcern, distanceConcern, pathRuleConcern, placeOf, writeConcerns } from "./files.ts";
import { matchesWildcard, namesTool, type Rule, spacedFor } from "./rules.ts";
import type { Analysis } from "./shell/analysis.ts";
import { type Concern, NO_RULE, ruleConcern, type Situation } from "./situation.ts";
import { fetchConcern } from "./web.ts";

export interface Request {
  /** The tool's name, then its aliases. */
  names: readonly string[];
  label: string;
  access: readonly Access[];
  /** A hook's opinion. */
  advice?: { decision: "allow" | "ask"; reason?: string; from?: string };
}

export interface Verdict {
  decision: "allow" | "ask" | "deny";
  /** Completes "because …". Empty for a call that is allowed. */
  reason: string;
  /** The narrowest allow rules that would let the call run. None where no allow rule could. */
  rules: string[];
  /** Auto mode may not answer in the user's place. */
  guarded: boolean;
  /** Accept-edits mode would let it run. */
  editsOnly: boolean;
  /** Each path that was judged, and where it led. */
  places: Map<string, string>;
  scripts: Analysis[];
}

/** Tools whose patterns are matched against what a call touches, not against its label. */
const MATCHED_BY_ACCESS = ["Bash", "Read", "Edit", "WebFetch"];

/** Weighs a call against the rules and the mode. It looks at files, and changes nothing. */
export async function judge(request: Request, situation: Situation): Promise<Verdict> {
  const { names, label, access } = request;
  const { rules, mode } = situation;
  const byName = (rule: Rule): boolean =>
    namesTool(rule, names) &&
    (rule.spec === undefined ||
      (!MATCHED_BY_ACCESS.includes(rule.tool) &&
        [rule.spec.replace(/:\*$/, ""), rule.spec.replace(/:\*$/, " *"), rule.spec].some((one) =>
          matchesWildcard(spacedFor(rule, one), spacedFor(rule, label)),
        )));
  const found = [ruleConcern(rules, byName)];
  const places = new Map<string, string>();
  const scripts: Analysis[] = [];
  let changes = false;

  for (const one of access) {
    if (one.kind === "shell") {
      const { judgeShell } = await import("./shell/judge.ts");
      const { concerns, analysis, readOnly } = await judgeShell(one, situation, places);
      found.push(...concerns);
      scripts.push(analysis);
      changes ||= !readOnly;
      continue;
    }
    changes ||= one.kind === "external" ? !one.claimsReadOnly : !isReadOnly([one]);
    if (one.kind === "fetch") found.push(fetchConcern(one, rules));
    else if (one.kind === "external") found.push({ level: "plain", reason: NO_RULE, rule: one.rule ?? names[0] });
    else if (one.kind !== "web-search") {
      const place = placeOf(one.path, situation);
      places.set(one.path, place.real);
      if (one.kind === "write")
        // An edit shows what is in the file.
        found.push(...writeConcerns(place, situation), pathRuleConcern("Read", place, situation));
      else found.push(contentConcern(place, situation), distanceConcern(place, situation));
    }
  }
  if (mode === "plan" && changes)
    found.push({ level: "denied", reason: "plan mode allows only what is known to be read-only" });

  const vouched = request.advice?.decision === "allow" || rules.some((rule) => rule.effect === "allow" && byName(rule));
  const concerns = found.filter(
    (concern): concern is Concern =>
      concern !== undefined &&
      (concern.level !== "plain" || !vouched) &&
      (mode !== "bypassPermissions" || concern.level === "denied" || concern.evasive === true),
  );
  if (request.advice?.decision === "ask")
    concerns.unshift({
      level: "guarded",
      reason: `${request.advice.from ?? "a hook"} says to ask${suffix(request.advice.reason)}`,
    });
  return { ...conclude(concerns), places, scripts };
}

function suffix(reason: string | undefined): string {
  return reason ? `: ${reason.replace(/\.$/, "")}` : "";
}

function conclude(concerns: Concern[]): Omit<Verdict, "places" | "scripts"> {
  const denied = concerns.find(({ level }) => level === "denied");
  const guarded = concerns.find(({ level }) => level === "guarded");
  const worst = denied ?? guarded ?? concerns.find(({ reason }) => reason !== NO_RULE) ?? concerns[0];
  const rules = concerns.flatMap(({ rule }) => rule ?? []);
  return {
    decision: denied ? "deny" : worst ? "ask" : "allow",
    reason: worst?.reason ?? "",
    rules: !denied && rules.length === concerns.length ? [...new Set(rules)] : [],
    guarded: guarded !== undefined,
    editsOnly: worst !== undefined && concerns.every(({ edit }) => edit),
  };
}
