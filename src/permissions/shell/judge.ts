import { dirname } from "node:path";
import { oneLine } from "../../platform/text.ts";
import {
  contentConcern,
  distanceConcern,
  hasRulesAgainst,
  pathRuleConcern,
  placeOf,
  treeConcern,
  writeConcerns,
} from "../files.ts";
import { exists, isFolder } from "../paths.ts";
import { type Concern, NO_RULE, ruleConcern, type ShellAccess, type Situation } from "../situation.ts";
import { type Analysis, changesNothing, type FileUse, type SimpleCommand } from "./analysis.ts";
import { analyze } from "./analyze.ts";
import { allows, exactRule, isExactly, matchesText, Spellings, usefulRule } from "./command-rules.ts";

export interface ShellFindings {
  concerns: Concern[];
  analysis: Analysis;
  readOnly: boolean;
}

/** Judges each command, file and doubt in a script. Notes in `places` where its paths led. */
export async function judgeShell(
  access: ShellAccess,
  situation: Situation,
  places: Map<string, string>,
): Promise<ShellFindings> {
  const analysis = analyze(access.command, access.cwd, situation.temp);
  const source = access.command.trim();
  const whole = exactRule(source);
  const rules = situation.rules.filter(({ tool }) => tool === "Bash");
  const allowing = rules.filter(({ effect }) => effect === "allow");
  const against = rules.filter(({ effect }) => effect !== "allow");
  const denies = against.some(({ effect }) => effect === "deny");
  const bare = allowing.some(({ spec }) => spec === undefined);
  const isAllowed = (command: SimpleCommand): boolean => bare || allowing.some((rule) => allows(rule, command));
  // A rule that gives a command in full has named whatever is in it.
  const isNamed = (text: string | undefined): boolean => !!text && allowing.some((rule) => isExactly(rule, text));

  const concerns: (Concern | undefined)[] = [
    ruleConcern(against, (rule) => rule.spec === undefined || matchesText(rule, source)),
  ];
  const settledByName: Concern[] = [];
  for (const { reason, opaque } of analysis.doubts) {
    const evasive = opaque && (denies || hasRulesAgainst("Read", situation));
    if (!bare || evasive) settledByName.push({ level: opaque ? "guarded" : "plain", reason, rule: whole, evasive });
  }
  if (access.unsandboxed)
    settledByName.push({ level: "guarded", reason: "it would run outside the sandbox", rule: whole });

  const several = analysis.commands.filter(({ shadow }) => !shadow).length > 1;
  for (const command of analysis.commands) {
    if (against.length > 0) {
      const spellings = new Spellings(command);
      concerns.push(ruleConcern(against, (rule) => spellings.match(rule)));
      const possible = against.find((rule) => spellings.mayMatch(rule));
      const reason = `its arguments are computed, and could match ${possible?.text}`;
      if (possible) settledByName.push({ level: "guarded", reason, rule: whole, evasive: possible.effect === "deny" });
    }
    if (command.shadow || isAllowed(command)) continue;
    const concern = command.readOnly ? await gitConcern(command, access, situation) : commandConcern(command, several);
    if (concern) settledByName.push({ ...concern, rule: command.computed ? whole : usefulRule(command) });
  }

  for (const file of analysis.files) {
    const covered = file.command ? file.command.shadow || isAllowed(file.command) : bare;
    for (const concern of await fileConcerns(file, situation, places)) {
      if (!concern) continue;
      // An argument is part of its command, which is judged as one; a redirect stands alone.
      const ordinary = concern.edit || (concern.level === "plain" && file.kind !== "write");
      if (ordinary && (covered || (file.command && !file.command.readOnly))) continue;
      if (concern.level === "denied" || (concern.rule === undefined && file.path !== undefined && !concern.evasive))
        concerns.push(concern);
      else if (!isNamed(file.command?.text) || file.command?.computed)
        settledByName.push({ ...concern, rule: ruleFor(file, concern) ?? whole });
    }
  }

  // One rule for the whole line does for all of its parts.
  const simplified = settledByName.some(({ rule }) => rule === whole)
    ? settledByName.map((concern) => ({ ...concern, rule: whole }))
    : settledByName;
  const open = [...concerns.filter((concern) => concern !== undefined), ...(isNamed(source) ? [] : simplified)];
  return { concerns: open, analysis, readOnly: changesNothing(analysis) };
}

/** A rule for the file would let any tool at it, so a command that needs a rule anyway is named instead. */
function ruleFor({ command, reach }: FileUse, { rule }: Concern): string | undefined {
  if (reach || command?.computed) return undefined;
  return command && !command.readOnly ? exactRule(command.text) : rule;
}

function commandConcern({ text, computed, unpacks }: SimpleCommand, several: boolean): Concern {
  const shown = `\`${oneLine(text, 60)}\``;
  if (unpacks) return { level: "guarded", reason: `what ${shown} would write cannot be told beforehand` };
  if (computed) return { level: "plain", reason: `the arguments of ${shown} are computed` };
  return { level: "plain", reason: several ? `no rule allows ${shown}` : NO_RULE };
}

async function gitConcern(
  { name, folders }: SimpleCommand,
  access: ShellAccess,
  situation: Situation,
): Promise<Concern | undefined> {
  if (name !== "git") return undefined;
  if (!folders) return { level: "guarded", reason: "it would run git in a folder that is computed" };
  const distrusted = await Promise.all(folders.map((folder) => situation.distrustsGit(folder, access)));
  if (!distrusted.includes(true)) return undefined;
  return { level: "guarded", reason: "this repository is not trusted, and its git settings can start programs" };
}

async function fileConcerns(
  { kind, path, reach, into, matched }: FileUse,
  situation: Situation,
  places: Map<string, string>,
): Promise<(Concern | undefined)[]> {
  if (path === undefined) {
    if (kind === "mention") return [];
    const tool = kind === "write" ? "Edit" : "Read";
    const evasive = kind !== "list" && situation.rules.some((rule) => rule.tool === tool && rule.effect === "deny");
    const level = kind === "write" || evasive ? "guarded" : "plain";
    return [{ level, reason: `it would ${kind} a path that is computed, not spelled out`, evasive }];
  }
  if ((kind === "mention" && !exists(path)) || (into && !isFolder(dirname(path)))) return [];
  const place = placeOf(path, situation);
  places.set(path, place.real);
  if (kind === "mention") return [contentConcern(place, situation)];
  if (kind === "list")
    return [matched ? undefined : pathRuleConcern("Read", place, situation), distanceConcern(place, situation)];

  const writes = kind === "write";
  const own = writes
    ? writeConcerns(place, situation)
    : [contentConcern(place, situation), distanceConcern(place, situation)];
  if (!reach || own.some((concern) => concern?.level === "denied")) return own;
  return [...own, await treeConcern(writes ? "Edit" : "Read", place.real, reach, situation)];
}
