import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Runtime } from "../../agent/runtime.ts";
import type { Turn } from "../../agent/turn.ts";
import type { Config, Layer } from "../../config/config.ts";
import { valueAt } from "../../config/merge.ts";
import { readTable } from "../../config/read.ts";
import { realPath } from "../../permissions/paths.ts";
import { doubtAbout, EFFECTS, type Effect, parseRule, type Rule, type Source } from "../../permissions/rules.ts";
import type { Grounds } from "../../permissions/situation.ts";
import { chantoHome, isInside, mainCheckout, projectKey, resolvePath, shortPath } from "../../platform/paths.ts";
import { type Problem, problemText, toProblem } from "../../protocol/problem.ts";

export const SESSION = "this session";
export const SAVED = "saved for this project";

/** In Chanto's home, where the project cannot write. */
export function savedRulesFile(root: string): string {
  return join(chantoHome(), "permissions", `${projectKey(mainCheckout(root))}.json`);
}

function strings(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((one) => typeof one === "string") : [];
}

/** What a session has been granted. Its agents share it, though each may have a mode and a project of its own. */
interface Granted {
  session: Runtime;
  sessionRules: { effect: Effect; text: string }[];
  addedFolders: string[];
  removedFolders: Set<string>;
  /** The rules that this session has written to a settings file since its layer was read. */
  rewritten: WeakMap<Layer, object>;
  /** The deny and ask rules of projects that the session has left. */
  kept: Rule[];
  turnRules: WeakMap<Turn, Set<Rule>>;
  reported: Set<string>;
  launchFolder: string;
  built: WeakMap<Config, Omit<Grounds, "mode">>;
}

function granted(session: Runtime): Granted {
  return {
    session,
    sessionRules: [],
    addedFolders: [],
    removedFolders: new Set(),
    rewritten: new WeakMap(),
    kept: [],
    turnRules: new WeakMap(),
    reported: new Set(),
    launchFolder: session.config.launch.cwd,
    built: new WeakMap(),
  };
}

/** The rules and folders in force for a runtime: those in its settings, and those granted since the session began. */
export class Grants {
  private readonly shared: Granted;

  constructor(private readonly runtime: Runtime) {
    this.shared = runtime.use(granted);
  }

  get rules(): readonly Rule[] {
    return this.current().rules;
  }

  /** The project and the folders added to it, as real paths. */
  get workspace(): readonly string[] {
    return this.current().workspace;
  }

  grounds(turn?: Turn): Grounds {
    const current = this.current();
    const own = turn && this.shared.turnRules.get(turn);
    return { ...current, rules: own ? [...current.rules, ...own] : current.rules, mode: this.runtime.status.mode };
  }

  /** Whether managed settings let anyone else add allow rules. */
  get takesAllowRules(): boolean {
    const { layers } = this.runtime.config;
    return !layers.some(
      ({ scope, values }) => scope === "managed" && valueAt(values, ["permissions", "managed_rules_only"]),
    );
  }

  /** Throws a `Failure` for a malformed rule. */
  parse(effect: Effect, text: string, origin = SESSION): Rule {
    const { cwd, root } = this.runtime.config;
    return this.read(effect, text, { origin, cwd, root, anchor: root });
  }

  private read(effect: Effect, text: string, source: Source): Rule {
    const rule = parseRule(effect, text, source);
    // Those that were saved from an approval spell a real name.
    const doubt = source.origin === SAVED ? undefined : doubtAbout(rule);
    if (doubt) this.report(doubt);
    return rule;
  }

  /** Adds a rule until the session ends or moves. Throws a `Failure` for a malformed one. */
  addForSession(effect: Effect, text: string): void {
    const rule = this.parse(effect, text);
    this.removeFromSession(rule.text, effect);
    this.shared.sessionRules.push({ effect, text: rule.text });
  }

  /** Adds a rule until the turn ends, or the result is disposed. Throws a `Failure` for a malformed one. */
  addForTurn(turn: Turn, effect: Effect, text: string, origin: string): Disposable {
    const rule = this.parse(effect, text, origin);
    const rules = this.shared.turnRules.getOrInsert(turn, new Set());
    if (effect !== "allow" || this.takesAllowRules) rules.add(rule);
    return { [Symbol.dispose]: () => void rules.delete(rule) };
  }

  /** Holds a subagent's turn to the limits of the turn that started it, in its own checkout too. */
  inherit(turn: Turn, starter: Turn): void {
    for (const rule of this.shared.turnRules.get(starter) ?? []) {
      if (rule.effect === "allow") continue;
      this.shared.turnRules.getOrInsert(turn, new Set()).add(rule);
      if (rule.source.root !== this.runtime.config.root)
        this.addForTurn(turn, rule.effect, rule.text, rule.source.origin);
    }
  }

  removeFromSession(text: string, effect: Effect): void {
    this.shared.sessionRules = this.shared.sessionRules.filter((rule) => rule.text !== text || rule.effect !== effect);
    this.shared.kept = this.shared.kept.filter((rule) => rule.text !== text || rule.effect !== effect);
    this.reload();
  }

  addFolder(folder: string): void {
    this.shared.addedFolders.push(folder);
    this.shared.removedFolders.delete(folder);
    this.reload();
  }

  /** Takes an added folder out of the workspace, whoever added it. */
  removeFolder(folder: string): void {
    this.shared.removedFolders.add(folder);
    this.reload();
  }

  sessionRules(effect: Effect): string[] {
    return this.shared.sessionRules.filter((rule) => rule.effect === effect).map(({ text }) => text);
  }

  /** A settings file now holds these rules. They count at once, while the rest of it waits for a reload. */
  replaceInFile(file: string, effect: Effect, texts: string[]): void {
    const { rewritten } = this.shared;
    const layer = this.runtime.config.layers.find(({ origin }) => origin === file);
    if (layer) rewritten.set(layer, { ...(rewritten.get(layer) ?? Object(layer.values.permissions)), [effect]: texts });
    else for (const text of texts) this.addForSession(effect, text);
    this.reload();
  }

  /** The session has moved: what loosened is dropped, and what tightened among `before` stays. */
  moved(before: readonly Rule[]): void {
    this.shared.kept = before.filter(({ effect }) => effect !== "allow");
    this.shared.sessionRules = this.shared.sessionRules.filter(({ effect }) => effect !== "allow");
    this.shared.addedFolders = [];
    this.reload();
  }

  reload(): void {
    this.shared.built = new WeakMap();
  }

  private current(): Omit<Grounds, "mode"> {
    return this.shared.built.getOrInsertComputed(this.runtime.config, (config) => {
      const { root, cwd, layers, settings } = config;
      const added = layers.flatMap(({ scope, values }) =>
        strings(valueAt(values, ["permissions", "additional_directories"])).map((folder) =>
          realPath(resolvePath(scope === "flags" ? this.shared.launchFolder : root, folder)),
        ),
      );
      // A repository of dotfiles does not make all of the home folder a workspace.
      const project = isInside(root, homedir()) ? cwd : root;
      return {
        rules: [...this.readRules(config), ...this.sessionLimits(root)],
        root,
        workspace: [
          ...new Set([
            project,
            ...new Set([...added, ...this.shared.addedFolders]).difference(this.shared.removedFolders),
          ]),
        ],
        chantoHome: realPath(chantoHome()),
        protectSecrets: settings.secrets.protect_files,
      };
    });
  }

  /** A subagent in a worktree must not reach what is closed in the session's own checkout. */
  private sessionLimits(root: string): Rule[] {
    const { session } = this.shared;
    if (root === session.config.root) return [];
    // The worktree itself lies in .chanto.
    return grants(session).rules.filter(({ effect, spec }) => effect !== "allow" && spec && !spec.includes(".chanto"));
  }

  private readRules({ layers, cwd, root, launch }: Config): Rule[] {
    const source = (origin: string, anchor = root): Source => ({ origin, cwd, root, anchor });
    const anchorOf = ({ agent, scope, origin }: Layer): string =>
      agent === "claude" && scope === "user" ? realPath(dirname(origin)) : root;
    const read = (table: unknown, from: Source, managed = false): Rule[] =>
      EFFECTS.filter((effect) => effect !== "allow" || managed || this.takesAllowRules).flatMap((effect) =>
        strings(valueAt(table, [effect])).flatMap((text) => this.tolerate(() => this.read(effect, text, from)) ?? []),
      );
    const saved = launch.restricted ? undefined : this.tolerate(() => readTable(savedRulesFile(root)));
    return [
      ...layers.flatMap((layer) => {
        const origin = shortPath(root, layer.origin);
        return read(
          this.shared.rewritten.get(layer) ?? layer.values.permissions,
          source(origin, anchorOf(layer)),
          layer.scope === "managed",
        );
      }),
      ...read(saved, source(SAVED)),
      ...this.shared.sessionRules.flatMap(({ effect, text }) => read({ [effect]: [text] }, source(SESSION))),
      ...this.shared.kept,
    ];
  }

  /** Reports a failure once, and goes on without what failed. */
  private tolerate<Value>(attempt: () => Value): Value | undefined {
    try {
      return attempt();
    } catch (error) {
      this.report(toProblem(error));
      return undefined;
    }
  }

  private report(problem: Problem): void {
    if (!this.shared.reported.has(problemText(problem))) this.runtime.notify("warning", problem);
    this.shared.reported.add(problemText(problem));
  }
}

export function grants(runtime: Runtime): Grants {
  return new Grants(runtime);
}
