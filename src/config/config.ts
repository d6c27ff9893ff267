import type { JsonObject } from "../protocol/json.ts";
import type { Launch } from "../protocol/launch.ts";
import type { Settings } from "./schema.ts";

export type Scope = "user" | "project" | "local" | "settings-flag" | "profile" | "env" | "flags" | "managed";

/** One source of settings. */
export interface Layer {
  scope: Scope;
  /** Whose format it came in. */
  agent: "chanto" | "claude" | "codex";
  /** A file's path, or a name such as "flags". */
  origin: string;
  /** In Chanto's keys, less whatever an untrusted folder may not set. */
  values: JsonObject;
}

export interface Config {
  readonly settings: Settings;
  /** Weakest first. */
  readonly layers: readonly Layer[];
  readonly launch: Launch;
  /** Real paths. `root` is the repository's top folder, or `cwd` outside git. */
  readonly cwd: string;
  readonly root: string;
  /** Whether the project may run code and change settings. */
  readonly trusted: boolean;
  /** What the project holds that only trust would enable, such as ".claude/settings.json (env)". */
  readonly withheld: readonly string[];
  readonly warnings: readonly string[];
  /** For a subagent in a checkout of its own: the config of the project itself. */
  readonly project?: Config;
}
