import { saveSetting } from "../../config/write.ts";
import { sourceLabel } from "../../extensions/origins.ts";
import { DEFAULT_STYLE, styleCatalog } from "../../extensions/output-styles.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { chooseStyle, currentStyle } from "./choice.ts";

export const outputStyleCommand: Command = {
  name: "output-style",
  args: "[name]",
  summary: "Choose how the model writes",
  async run({ agent, words, ask, show }) {
    const styles = styleCatalog(agent.runtime.config);
    const current = currentStyle(agent)?.name ?? DEFAULT_STYLE;
    if (words.length === 0 && !agent.runtime.attends("select")) {
      const rows = styles.items.map((one) => [one.name, sourceLabel(one), one.description]);
      return show({ kind: "table", title: `Output style: ${current}`, rows });
    }
    const options = styles.items.map(({ name, description }) => ({ value: name, label: name, detail: description }));
    const name =
      words.join(" ") || (await ask({ kind: "select", title: "Output style", options, initial: current }))?.values[0];
    if (!name) return;
    const style = styles.find(name);
    if (!style)
      throw new Failure(`There is no output style "${name}".`, {
        fix: `Choose from ${options.map(({ label }) => label).join(", ")}.`,
      });
    chooseStyle(agent, style);
    // A project's own style means nothing anywhere else.
    saveSetting(style.scope === "project" ? "local" : "user", "output_style", style.name, agent.runtime.config.root);
    show(`Output style: ${style.name}.`);
  },
};
