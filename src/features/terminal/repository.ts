import { type FSWatcher, watch } from "node:fs";
import type { Runtime } from "../../agent/runtime.ts";
import { environment } from "../../config/environment.ts";
import { currentBranch, gitFolder } from "../../platform/git.ts";
import { runProcess } from "../../platform/process.ts";
import { describePullRequest, PULL_REQUEST_FIELDS } from "./pull-request.ts";

const POLL_MS = 60_000;
const GH_TIMEOUT_MS = 20_000;
const GH_SIGNED_OUT = 4;

export function repository(runtime: Runtime): Repository {
  return new Repository(runtime);
}

/** Keeps the branch and its pull request in the status. Without `gh` it sets no timer. */
class Repository {
  private watcher?: FSWatcher;
  private timer?: Timer;
  private asking?: AbortController;
  private closed = false;

  constructor(private readonly runtime: Runtime) {}

  /** Starts on the current project. */
  follow(): void {
    this.watcher?.close();
    this.watcher = undefined;
    this.refresh();
  }

  refresh(): void {
    if (this.closed) return;
    const { root } = this.runtime.config;
    let branch: string | null = null;
    try {
      branch = currentBranch(root) ?? null;
      const folder = gitFolder(root);
      if (folder)
        this.watcher ??= watch(folder, { persistent: false }, (_, file) => {
          if (file?.startsWith("HEAD")) this.refresh();
        }).on("error", () => this.watcher?.close());
    } catch {
      // No watches left, or HEAD is being replaced: the end of each turn reads the branch again.
    }
    if (branch === this.runtime.status.branch) return;
    this.runtime.setStatus({ branch, pullRequest: null });
    void this.poll();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.closed = true;
    this.watcher?.close();
    this.stopPolling();
  }

  private stopPolling(): void {
    clearTimeout(this.timer);
    this.asking?.abort();
  }

  private async poll(): Promise<void> {
    this.stopPolling();
    const { config, status } = this.runtime;
    const env = { ...environment(config), GH_NO_UPDATE_NOTIFIER: "1", GH_PROMPT_DISABLED: "1" };
    const gh = Bun.which("gh", { PATH: process.env.PATH });
    if (!gh || !status.branch) return;
    if (!config.settings.pr_status) {
      // The setting may be turned on again.
      this.timer = setTimeout(() => this.poll(), POLL_MS).unref();
      return this.runtime.setStatus({ pullRequest: null });
    }
    this.asking = new AbortController();
    const { signal } = this.asking;
    const argv = [gh, "pr", "view", "--json", PULL_REQUEST_FIELDS];
    const result = await runProcess(argv, { cwd: config.root, env, signal, timeoutMs: GH_TIMEOUT_MS }).catch(
      () => undefined,
    );
    if (signal.aborted) return;
    this.runtime.setStatus({ pullRequest: result?.exitCode === 0 ? describePullRequest(result.stdout) : null });
    if (result?.exitCode !== GH_SIGNED_OUT) this.timer = setTimeout(() => this.poll(), POLL_MS).unref();
  }
}
