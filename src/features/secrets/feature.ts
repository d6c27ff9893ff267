import { Failure } from "../../protocol/problem.ts";
import type { Feature } from "../../session/feature.ts";
import { surroundings } from "../../tools/shell/surroundings.ts";
import { secrets } from "./secrets.ts";

export const secretsFeature: Feature = {
  start({ runtime }) {
    runtime.use(surroundings).unfinishedFrom = (text) =>
      runtime.config.settings.secrets.redact ? runtime.use(secrets).redactor.unfinishedFrom(text) : text.length;
  },
  redact: (text, agent) => (agent.settings.secrets.redact ? agent.runtime.use(secrets).redact(text, agent) : text),
  beforeCall({ access }, { agent }) {
    const shell = access.find((one) => one.kind === "shell");
    if (!shell || !agent.settings.secrets.redact) return;
    const known = agent.runtime.use(secrets);
    known.scanProject();
    const marker = !shell.readOnly && [...known.redactor.markers].find((one) => shell.command.includes(one));
    if (marker)
      throw new Failure(`The command did not run: ${marker} only stands in for a secret that you cannot see.`, {
        fix: "Leave the lines that hold it as they are, or have the command read the value from where it is kept.",
      });
  },
};
