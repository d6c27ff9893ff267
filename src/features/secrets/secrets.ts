import type { Agent } from "../../agent/agent.ts";
import type { Runtime } from "../../agent/runtime.ts";
import type { Config } from "../../config/config.ts";
import { environment } from "../../config/environment.ts";
import { heldKeys } from "../../models/credentials.ts";
import { currentFolder } from "../../tools/paths.ts";
import { EnvFiles } from "../../workspace/secrets/env-files.ts";
import { Redactor } from "../../workspace/secrets/redactor.ts";
import { isWorthHiding, secretsIn } from "../../workspace/secrets/values.ts";

/** All the secrets that a session knows of. */
export class Secrets {
  readonly redactor = new Redactor();
  private readonly files = new EnvFiles(this.redactor);
  private learntFrom?: Config;
  private scanned?: string;
  private fresh = false;

  constructor(private readonly runtime: Pick<Runtime, "config">) {}

  /** Redacts whatever `secrets.redact` says, as shares and exports must. */
  redact(text: string, agent: Agent): string {
    return this.redactIn(text, currentFolder(agent));
  }

  /** The same with no conversation at hand. Relative paths in the text start at `folder`. */
  redactIn(text: string, folder: string): string {
    this.refresh(folder);
    this.files.notice(text, folder);
    return this.redactor.redact(text);
  }

  /** A program can print the secrets of a package whose files nobody has named. */
  scanProject(): void {
    const { root } = this.runtime.config;
    if (this.scanned !== root) this.files.scan(root);
    this.scanned = root;
  }

  /** Once for all the strings that are redacted together. */
  private refresh(folder: string): void {
    if (this.fresh) return;
    this.fresh = true;
    queueMicrotask(() => {
      this.fresh = false;
    });
    const { config } = this.runtime;
    if (this.learntFrom !== config) this.learnVariables(config);
    this.learntFrom = config;
    for (const key of heldKeys(config)) if (isWorthHiding(key)) this.redactor.learn("API_KEY", key);
    this.files.refresh([config.root, config.cwd, folder]);
  }

  private learnVariables(config: Config): void {
    for (const [name, value = ""] of [...Object.entries(environment(config)), ...Object.entries(process.env)])
      for (const secret of secretsIn(name, value, false)) this.redactor.learn(name, secret);
  }
}

/** For `runtime.use`. */
export function secrets(runtime: Runtime): Secrets {
  return new Secrets(runtime);
}
