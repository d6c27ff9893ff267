import { resolvePath } from "../../platform/paths.ts";
import { UsageFailure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";

export const commands: Command[] = [
  {
    name: "import-session",
    args: "<file.html | file.json | file.jsonl>",
    summary: "Save a shared page or a Claude Code transcript as a new session",
    subcommand: { only: true },
    async run({ session: { store, runtime }, words: [file, extra], show }) {
      if (!file || extra) throw new UsageFailure("Name one file to import.", { fix: `Use: ${this.name} ${this.args}` });
      if (store.ephemeral) throw new UsageFailure("An import can't be saved with --no-session-persistence.");
      const { importFile } = await import("./incoming.ts");
      const log = await importFile(store, runtime.config, resolvePath(runtime.config.cwd, file));
      log.release();
      show(`Imported "${log.info.title}". Continue it with:\nchanto -r ${log.info.id}`);
    },
  },
];
