import { join } from "node:path";
import { FEATURES } from "../src/app/features.ts";
import { COMPLETION_FILES, completionScript } from "../src/cli/completions/index.ts";
import { description, synopsis } from "../src/cli/flag.ts";
import { FLAG_GROUPS, FLAGS } from "../src/cli/flags.ts";
import { commandSynopsis } from "../src/cli/help.ts";
import { subcommands } from "../src/cli/subcommands.ts";
import { CLAUDE_MAPPINGS } from "../src/config/imports/claude.ts";
import { documentedSettings, typeName } from "../src/config/reference.ts";
import { tomlValue } from "../src/config/toml-edit.ts";
import { shippedCommands } from "../src/session/dispatch.ts";

const root = join(import.meta.dir, "..");

const code = (text: string): string => `\`${text}\``;

function table(columns: string[], rows: string[][]): string {
  const cell = (text: string): string =>
    (text.startsWith("`") ? text : text.replace(/[<*]/g, "\\$&")).replaceAll("|", "\\|");
  return [columns, columns.map(() => "---"), ...rows].map((cells) => `| ${cells.map(cell).join(" | ")} |`).join("\n");
}

/** A page holds one of these between `<!-- generated: NAME -->` and `<!-- end -->`. */
const SECTIONS: Record<string, () => Promise<string>> = {
  flags: async () =>
    Object.entries(FLAG_GROUPS)
      .map(
        ([title, flags]) =>
          `### ${title}\n\n${table(
            ["Flag", "Effect"],
            flags.map((flag) => [code(synopsis(flag)), description(flag)]),
          )}`,
      )
      .join("\n\n"),
  subcommands: async () =>
    table(
      ["Command", "Effect"],
      (await subcommands()).map((command) => [code(`chanto ${commandSynopsis(command)}`), command.summary]),
    ),
  async "slash-commands"() {
    const commands = (await shippedCommands(FEATURES))
      .filter(({ subcommand }) => !subcommand?.only)
      .sort((a, b) => a.name.localeCompare(b.name));
    return table(
      ["Command", "Also", "Effect"],
      commands.map((command) => [
        code(`/${commandSynopsis(command)}`),
        [...(command.aliases ?? []).map((alias) => `/${alias}`), ...(command.sigil ?? "")].map(code).join(", "),
        command.summary,
      ]),
    );
  },
  settings: async () =>
    table(
      ["Key", "Value", "Default", "Meaning"],
      documentedSettings().map((entry) => [
        code(entry.path.join(".")),
        typeName(entry),
        entry.fallback === undefined ? "unset" : code(tomlValue(entry.fallback)),
        entry.description,
      ]),
    ),
  "claude-keys": async () =>
    table(
      ["Claude Code", "Chanto"],
      CLAUDE_MAPPINGS.map(([theirs, ours]) => [code(theirs), code(ours)]),
    ),
};

/** As `bun run format` would leave it. */
function formatted(path: string, page: string): Promise<string> {
  return Bun.$`${process.execPath} --bun biome format --stdin-file-path=${path} < ${Buffer.from(page)}`
    .cwd(root)
    .text();
}

/** The text that each generated file should have, by path from the repository's top. */
export async function generatedFiles(): Promise<Record<string, string>> {
  const files: Record<string, string> = {};
  for (const [shell, name] of Object.entries(COMPLETION_FILES))
    files[`completions/${name}`] = await completionScript(shell, FLAGS);
  for (const path of ["docs/cli.md", "docs/configuration.md"]) {
    let page = await Bun.file(join(root, path)).text();
    for (const [name, render] of Object.entries(SECTIONS)) {
      const text = await render();
      page = page.replace(
        new RegExp(`(<!-- generated: ${name} -->\n)[\\s\\S]*?(<!-- end -->)`),
        (_, start, end) => `${start}${text}\n${end}`,
      );
    }
    files[path] = await formatted(path, page);
  }
  return files;
}

if (import.meta.main) {
  for (const [path, text] of Object.entries(await generatedFiles())) await Bun.write(join(root, path), text);
}
