import { readlinkSync, type Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { namesIn, realPathOf, statOf, textIn } from "../../platform/disk.ts";
import { ancestors, isInside } from "../../platform/paths.ts";
import { identityOf } from "./gaps.ts";
import { gitPlaces, nestedRepositories } from "./git-places.ts";
import {
  agentHomes,
  hiddenPlaces,
  home,
  homeSettings,
  PROJECT_SETTINGS,
  privateFolders,
  SKILL_HOMES,
  sshPlaces,
  tempFolders,
} from "./places.ts";
import type { Gap, Layout, Rule, SandboxPolicy } from "./policy.ts";

export interface LayoutNeeds {
  caches: string[];
  /** What the sandbox itself runs on. */
  readable: string[];
  /** Where each writable path led when it was first seen, so that a command cannot redirect it with a link. */
  firstSeen: Map<string, string>;
  /** The repositories that each workspace folder held when it was first seen. Later ones stay removable. */
  nested: Map<string, string[]>;
}

const FILLABLE = [".chanto", ".claude", "hooks"];

/** Works out what a sandbox may do with each path, from the disk as it is now. */
export function planLayout(policy: SandboxPolicy, { caches, readable, firstSeen, nested }: LayoutNeeds): Layout {
  const plan = new Plan();
  const workspace = policy.workspace.flatMap((folder) => realPathOf(folder) ?? []);
  const git = workspace.map(gitPlaces);
  const inner = workspace.flatMap((folder) => nested.getOrInsertComputed(folder, nestedRepositories)).map(gitPlaces);
  const agents = agentHomes();
  const steady = (paths: string[]): string[] =>
    paths.filter((path) => {
      const real = realPathOf(path) ?? path;
      if (!firstSeen.has(path)) firstSeen.set(path, real);
      return firstSeen.get(path) === real;
    });

  // For one path, a later line wins.
  plan.set(tempFolders(), "write");
  plan.set(
    [home()].filter((path) => plan.accessTo(realPathOf(path) ?? path) === "write" && !tempFolders().includes(path)),
    "read",
  );
  plan.set(steady(caches), "write");
  plan.set(
    [...steady(policy.workspace), ...git.flatMap(({ writable }) => writable)],
    policy.readOnly ? "read" : "write",
  );
  plan.set(steady(policy.allowWrite), "write");
  plan.set(privateFolders(), "scratch");
  plan.set([...agents.hidden, ...hiddenPlaces(policy.allowSshAgent), ...npmLogin()], "hide");
  plan.reveal([...agents.shared, ...(policy.allowSshAgent ? sshPlaces() : [])]);
  plan.set(policy.denyRead, "hide");
  plan.reveal(readable);

  for (const path of [...[...git, ...inner].flatMap(({ guarded }) => guarded), ...homeSettings()])
    plan.guard(path, true);
  for (const folder of workspace) {
    // Project generators and `git clone` refuse a folder that is not empty.
    const fillable = namesIn(folder).some((name) => name !== ".git");
    for (const name of PROJECT_SETTINGS) plan.guard(join(folder, name), fillable);
  }
  for (const folder of policy.cwd ? ancestors(policy.cwd) : [])
    if (!workspace.includes(folder) && workspace.some((top) => isInside(top, folder)))
      for (const name of SKILL_HOMES) plan.guard(join(folder, name), false);
  return plan.layout();
}

/** npm keeps its registry's address and its token in one file, which is hidden only if it has a token. */
function npmLogin(): string[] {
  const file = join(home(), ".npmrc");
  return /_(auth|authToken|password)\s*=\s*[^\s$]/.test(textIn(file)) ? [file] : [];
}

function ruleFor(path: string, access: Rule["access"], stat: Stats): Rule {
  return { path, access, folder: stat.isDirectory(), identity: identityOf(stat) };
}

class Plan {
  private readonly rules = new Map<string, Rule>();
  private readonly gaps: Gap[] = [];

  set(paths: string[], access: Rule["access"]): void {
    for (const named of paths) {
      const path = realPathOf(named);
      const stat = path && statOf(path);
      if (path && stat) this.rules.set(path, ruleFor(path, access, stat));
    }
  }

  /** Makes paths readable that lie in hidden folders. */
  reveal(paths: string[]): void {
    for (const named of paths) {
      const source = realPathOf(named);
      const stat = source && statOf(source);
      const path = stat && join(realPathOf(dirname(named)) ?? "/", basename(named));
      if (stat && path && this.accessTo(path) === "hide")
        this.rules.set(path, { ...ruleFor(path, "read", stat), source });
    }
  }

  accessTo(path: string): Rule["access"] {
    return ancestors(path).flatMap((folder) => this.rules.get(folder)?.access ?? [])[0] ?? "read";
  }

  /** Keeps a path from being changed or created. */
  guard(named: string, mayFill: boolean): void {
    const parent = realPathOf(dirname(named)) ?? dirname(named);
    if (statOf(dirname(named))?.isSymbolicLink()) this.guard(dirname(named), false);
    const path = join(parent, basename(named));
    const stat = statOf(path);
    const real = realPathOf(path);
    const empty = stat?.isDirectory() && namesIn(path).length === 0;
    if (this.accessTo(path) === "write" && (!stat || stat.isSymbolicLink() || empty))
      this.gaps.push({
        path,
        link: stat?.isSymbolicLink() ? readlinkSync(path) : undefined,
        emptyFolder: stat && empty ? identityOf(stat) : undefined,
        fillable: !stat && mayFill && FILLABLE.includes(basename(path)),
      });
    if (real && this.accessTo(real) === "write") this.set([real], "read");
  }

  layout(): Layout {
    // A mount point cannot be renamed. Without this, a command could move a rule's parent away and make a new one.
    for (const { path } of [...this.rules.values()]) {
      const parents = ancestors(path).slice(1);
      this.set(
        parents.filter((folder) => !this.rules.has(folder) && this.accessTo(folder) === "write"),
        "write",
      );
    }
    const rules = [...this.rules.values()].sort((a, b) => a.path.length - b.path.length);
    return { rules, gaps: this.gaps };
  }
}
