import { homedir, tmpdir } from "node:os";
import { basename, resolve, sep } from "node:path";
import { isInside, shortPath, withTilde } from "../platform/paths.ts";
import { WINDOWS } from "../platform/system.ts";
import { coversPath, ruleForPath, spellsOut } from "./path-rules.ts";
import { isFolder, realPath } from "./paths.ts";
import { matchesWildcard, type Rule } from "./rules.ts";
import { isProtectedFile, isSecretFile } from "./sensitive.ts";
import { type Concern, type Grounds, NO_RULE, type Reach, ruleConcern, type Situation } from "./situation.ts";

/** A path as it was given, tidied, and where it really leads. A rule against either holds. */
export interface Place {
  given: string;
  real: string;
}

/** Published packages ship test keys and certificates, which are nobody's secrets. */
const DEPENDENCIES = ["node_modules", "site-packages"];

export function placeOf(path: string, { root }: Grounds): Place {
  return { given: resolve(path), real: realPath(path, root) };
}

function shown(path: string, { root }: Grounds): string {
  return shortPath(root, path);
}

function inWorkspace(path: string, { workspace }: Grounds): boolean {
  return workspace.some((folder) => isInside(folder, path));
}

function inTemp(path: string): boolean {
  const inside = (folder: string): boolean => isInside(realPath(folder), path);
  // On Windows, the temp folder lies in the home folder.
  if (WINDOWS) return inside(tmpdir()) && !isInside(realPath(tmpdir()), homedir());
  return (inside("/tmp") || inside(tmpdir())) && !inside(homedir());
}

export function pathRuleConcern(tool: string, { given, real }: Place, { rules }: Grounds): Concern | undefined {
  return ruleConcern(
    rules,
    (rule) => rule.tool === tool && (coversPath(rule, real) || (given !== real && coversPath(rule, given))),
  );
}

function allowedBy(tool: string, path: string, { rules }: Grounds, fits = (_: Rule): boolean => true): boolean {
  return rules.some((rule) => rule.effect === "allow" && rule.tool === tool && fits(rule) && coversPath(rule, path));
}

/** A sensitive file needs a rule that spells it out. */
function sensitiveConcern(
  tool: "Read" | "Edit",
  { given, real }: Place,
  grounds: Grounds,
  [test, what]: [(path: string) => boolean, string],
): Concern | undefined {
  const path = test(real) ? real : given !== real && test(given) ? given : undefined;
  if (!path || allowedBy(tool, path, grounds, (rule) => spellsOut(rule, test))) return undefined;
  return { level: "guarded", reason: `${shown(path, grounds)} ${what}`, rule: ruleForPath(tool, path, grounds.root) };
}

function secretConcern(tool: "Read" | "Edit", place: Place, grounds: Grounds): Concern | undefined {
  if (!grounds.protectSecrets || grounds.mode === "bypassPermissions") return undefined;
  const test = (path: string): boolean => isSecretFile(path, grounds.chantoHome);
  const concern = sensitiveConcern(tool, place, grounds, [test, "may hold secrets"]);
  // A Python environment is often called .env.
  return concern && basename(place.real).startsWith(".env") && isFolder(place.real) ? undefined : concern;
}

/** Why a file's content must not reach the model unasked, wherever the file lies. */
export function contentConcern(place: Place, grounds: Grounds): Concern | undefined {
  return pathRuleConcern("Read", place, grounds) ?? secretConcern("Read", place, grounds);
}

function outOfBounds(path: string, situation: Situation): Concern | undefined {
  if (!situation.restricted || inTemp(path)) return undefined;
  return { level: "denied", reason: `${withTilde(path)} is outside the workspace, and this session is restricted` };
}

/** Why a file or folder is too far away to look at unasked. */
export function distanceConcern({ real }: Place, situation: Situation): Concern | undefined {
  if (inWorkspace(real, situation) || inTemp(real)) return undefined;
  if (!situation.restricted && allowedBy("Read", real, situation)) return undefined;
  const rule = ruleForPath("Read", real, situation.root);
  return (
    outOfBounds(real, situation) ?? { level: "plain", reason: `${withTilde(real)} is outside the workspace`, rule }
  );
}

export function writeConcerns(place: Place, situation: Situation): (Concern | undefined)[] {
  const { real } = place;
  const inside = inWorkspace(real, situation);
  // Chanto's home is protected, but for a project that is checked out in it.
  const isOwn = (path: string): boolean =>
    isInside(situation.chantoHome, path) && !(isInside(situation.chantoHome, situation.root) && inside);
  const isProtected = (path: string): boolean => isProtectedFile(path) || isOwn(path);
  const concerns = [
    pathRuleConcern("Edit", place, situation),
    secretConcern("Edit", place, situation),
    sensitiveConcern("Edit", place, situation, [isProtected, "controls what runs on this machine"]),
  ];
  const rule = ruleForPath("Edit", real, situation.root);
  if (inside) {
    if (situation.mode === "acceptEdits" || situation.mode === "auto" || allowedBy("Edit", real, situation))
      return concerns;
    return [...concerns, { level: "plain", reason: NO_RULE, rule, edit: true }];
  }
  concerns.push(outOfBounds(real, situation));
  if (allowedBy("Edit", real, situation, ({ spec }) => spec !== undefined)) return concerns;
  const level = place.given.startsWith(situation.root + sep) || !inTemp(real) ? "guarded" : "plain";
  return [...concerns, { level, reason: `${withTilde(real)} is outside the workspace`, rule }];
}

export function hasRulesAgainst(tool: string, { rules }: Grounds): boolean {
  return rules.some((rule) => rule.tool === tool && rule.effect !== "allow");
}

/** What a program would meet on its way through a folder. For a change, secret files do not count. */
export async function treeConcern(
  tool: "Read" | "Edit",
  folder: string,
  reach: Reach,
  situation: Situation,
): Promise<Concern | undefined> {
  const rulesOnly = tool === "Edit";
  const ruled = hasRulesAgainst(tool, situation);
  const secrets = !rulesOnly && situation.protectSecrets && situation.mode !== "bypassPermissions";
  if (!(ruled || secrets) || !isFolder(folder)) return undefined;
  const skipped = ruled ? [] : DEPENDENCIES.map((name) => `--glob=!${name}/`);
  const files = await situation.listFiles(folder, { ...reach, narrowing: [...(reach.narrowing ?? []), ...skipped] });
  const where = shown(folder, situation);
  if (!files) return { level: "guarded", reason: `${where} could not be checked for secrets`, evasive: ruled };

  let found: Concern | undefined;
  for (const path of files) {
    if (reach.only || reach.except) {
      const named = (pattern: string): boolean => matchesWildcard(pattern, basename(path));
      if (reach.only?.some(named) === false || reach.except?.some(named)) continue;
    }
    const place = { given: path, real: reach.links ? realPath(path, folder) : path };
    const concern = rulesOnly ? pathRuleConcern(tool, place, situation) : contentConcern(place, situation);
    if (!concern) continue;
    const advice = tool === "Read" ? " (the Grep tool leaves such files out)" : "";
    const reason = `it would reach ${shown(path, situation)}, and ${concern.reason.replace(shown(path, situation), "that")}`;
    if (concern.level === "denied") return { ...concern, reason: reason + advice };
    found ??= { ...concern, reason: reason + advice };
  }
  return found;
}
