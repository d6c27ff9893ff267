import type { Runtime } from "../../agent/runtime.ts";
import { relativeIfInside, resolvePath, withTilde } from "../../platform/paths.ts";
import type { Environment } from "../../platform/process.ts";
import { Failure } from "../../protocol/problem.ts";
import { shells } from "../../tools/shell/shells.ts";
import { type Confinement, surroundings } from "../../tools/shell/surroundings.ts";
import { restoreGap } from "../../workspace/sandbox/gaps.ts";
import type { Gap, SandboxPolicy } from "../../workspace/sandbox/policy.ts";
import { Sandbox } from "../../workspace/sandbox/sandbox.ts";
import { Hosts } from "./hosts.ts";
import { networkAccess, probe, requiresSandbox, sandboxState } from "./state.ts";

const FILE_BLOCK =
  /Read-only file system|Operation not permitted|Permission denied|resource busy|\bE(ROFS|PERM|ACCES|BUSY)\b|Host key verification|gpg failed|docker\.sock|Docker daemon|could not read Username/i;
const NETWORK_BLOCK =
  /not resolve|name resolution|Network is unreachable|\bE(NOTFOUND|AI_AGAIN|NETUNREACH)\b|no such host|Failed to connect|Connection refused|dns error/i;
const HINT =
  "If the sandbox caused this and the task needs it, run the command again with dangerouslyDisableSandbox: true; the user will be asked.";
const SPLIT =
  "The sandbox was renewed. Processes from earlier commands still run, but this one may not see or reach them.";

export function policyOf(runtime: Runtime): SandboxPolicy {
  const { root, cwd, settings } = runtime.config;
  const { read_only, allow_write, deny_read, allow_ssh_agent } = settings.sandbox;
  return {
    workspace: runtime.use(surroundings).folders(runtime),
    cwd,
    readOnly: read_only,
    allowWrite: allow_write.map((path) => resolvePath(root, path)),
    denyRead: deny_read.map((path) => resolvePath(root, path)),
    allowSshAgent: allow_ssh_agent,
    network: networkAccess(runtime),
  };
}

/** Puts a session's commands into its sandbox, and deals with what comes of it. */
export class Confiner {
  readonly hosts: Hosts;
  private readonly sandbox: Sandbox;
  private warned = false;

  constructor(private readonly runtime: Runtime) {
    this.hosts = new Hosts(runtime);
    const { janitor, beforeCleanup } = runtime.use(shells);
    this.sandbox = new Sandbox(janitor, this.hosts);
    beforeCleanup.push(() => this.close());
  }

  /** `runtime` is the calling agent's, whose mode and folders count. */
  async confine(runtime: Runtime, env: Environment, signal?: AbortSignal): Promise<Confinement | undefined> {
    const { sandbox } = this;
    const { backend, problem } = await probe(runtime);
    if (!backend) {
      const required = requiresSandbox(runtime);
      const consequence = required
        ? "Your settings ask for one, so commands are refused."
        : "Commands run without a sandbox.";
      if (!this.warned) runtime.notify("warning", { ...problem, message: `${problem.message} ${consequence}` });
      this.warned = true;
      if (required)
        throw new Failure(`The command did not run. ${problem.message}`, { fix: `Tell the user. ${problem.fix}` });
      return undefined;
    }

    await this.reviewChanges(signal);
    const policy = policyOf(runtime);
    const { cell, split } = await sandbox.prepare(backend, policy, env);
    let renewal = split;
    return {
      start: (argv, options, onOutput) => {
        const withoutAgent = policy.allowSshAgent ? {} : { SSH_AUTH_SOCK: undefined };
        sandbox.activate();
        return cell.start(argv, { ...options, env: { ...options.env, ...withoutAgent } }, onOutput);
      },
      revert: () => {
        const undone = sandbox.takeChanges().map((gap) => this.restore(gap));
        return undone.length > 0 ? [...undone, HINT].join("\n") : undefined;
      },
      explain: async (output, failed, asking) => {
        const blocked =
          /Read-only file system/.test(output) ||
          (failed && (FILE_BLOCK.test(output) || (policy.network !== "open" && NETWORK_BLOCK.test(output))));
        const notes = [renewal && SPLIT, await this.hosts.offer(asking), blocked && `This ran in a sandbox. ${HINT}`];
        renewal = false;
        return notes.filter(Boolean).join("\n");
      },
    };
  }

  /** A tool has written these paths with the user's approval. */
  acceptChanges(paths: string[]): void {
    this.sandbox.unwatch(paths);
  }

  /** A protected file that appears while background processes run may be theirs or the user's. Only the user knows. */
  async reviewChanges(signal?: AbortSignal): Promise<void> {
    const suspect = this.sandbox.active;
    for (const gap of this.sandbox.takeChanges().filter(() => suspect)) {
      const title = `${this.name(gap)} appeared while sandboxed commands were running. It can make programs run outside the sandbox. Keep it?`;
      const question = {
        kind: "confirm",
        title,
        yes: "Keep it, it is mine",
        no: "Move it aside",
        unattended: false,
      } as const;
      const keep = await this.runtime.ask(question, signal).catch(() => false);
      if (!keep) this.restore(gap);
    }
  }

  /** A background process can put a file back after each review, so the last look comes once it is dead. */
  private async close(): Promise<void> {
    await this.sandbox.close();
    if (this.sandbox.active) for (const gap of this.sandbox.takeChanges()) this.restore(gap);
  }

  private restore(gap: Gap): string {
    const kept = restoreGap(gap);
    this.sandbox.watch(gap);
    const message = `${this.name(gap)} is read-only in the sandbox, so the new one was moved to ${withTilde(kept)}.`;
    this.runtime.notify("warning", message);
    return message;
  }

  private name({ path }: Gap): string {
    return relativeIfInside(this.runtime.config.root, path);
  }
}

export function confiner(runtime: Runtime): Confiner {
  const state = runtime.use(sandboxState);
  state.confiner = new Confiner(runtime);
  return state.confiner;
}
