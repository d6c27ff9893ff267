import { relativeIfInside, withTilde } from "../platform/paths.ts";
import { nearestName } from "../platform/suggest.ts";
import { isObject, type JsonObject } from "../protocol/json.ts";
import { Failure, toProblem } from "../protocol/problem.ts";
import { checked, repaired } from "./check.ts";
import type { Config, Layer } from "./config.ts";
import { valueAt, withoutKey } from "./merge.ts";
import { readLayer, type Source } from "./sources.ts";
import { splitByTrust, trustsFilesOf, withinProjectLimits } from "./trust.ts";

/** Settings that `--safe-mode` does without. */
const CUSTOMIZATIONS = [["status_line"], ["output_style"], ["hooks"]];

function isProjects({ scope }: Source): boolean {
  return scope === "project" || scope === "local";
}

/** Reads the user's and the project's files into layers, and remembers what it had to leave out. */
export class LayerReader {
  readonly warnings: string[] = [];
  readonly withheld: string[] = [];

  constructor(private readonly place: Pick<Config, "root" | "trusted" | "launch">) {}

  /** A mistake in one of Chanto's own files is fatal. */
  own(source: Source): Layer | undefined {
    const layer = readLayer(source);
    return layer && checked(this.permitted(layer));
  }

  /** A mistake in another agent's file is not. */
  imported(source: Source): Layer | undefined {
    try {
      const layer = readLayer(source);
      return layer && repaired(this.permitted(layer), (warning) => this.warnings.push(warning));
    } catch (error) {
      this.warnings.push(`${toProblem(error).message}. It was skipped, with any rules in it.`);
      return undefined;
    }
  }

  /** One layer for each of `files` that defines the chosen profile. `files` hold only what trust lets through. */
  profiles(files: readonly Layer[], flags: Layer): Layer[] {
    const chooser = [...files, flags].findLast(({ values }) => values.profile);
    if (!chooser) return [];
    const name = String(chooser.values.profile);
    const layers = files.flatMap((file): Layer[] => {
      const values = valueAt(file.values, ["profiles", name]);
      if (!isObject(values)) return [];
      const origin = `${file.origin} [profiles.${name}]`;
      // Nor may a project reach past its limits by choosing one of the user's profiles.
      const limited = isProjects(file) || isProjects(chooser) ? this.limited(values, origin) : values;
      return [checked({ scope: "profile", agent: "chanto", origin, values: this.uncustomized(limited) })];
    });
    if (layers.length > 0) return layers;

    const known = files.flatMap(({ values }) => Object.keys(values.profiles ?? {}));
    const near = nearestName(name, known);
    const untrusted = this.withheld.length > 0 ? " A project's profiles need --trust." : "";
    throw new Failure(`There is no profile "${name}" (named in ${withTilde(chooser.origin)}).`, {
      fix: near ? `Did you mean "${near}"?` : `Add a [profiles.${name}] table to config.toml.${untrusted}`,
    });
  }

  private permitted(layer: Layer): Layer {
    const values = this.uncustomized(layer.values);
    if (!isProjects(layer)) return { ...layer, values };
    const { safe, gated } = splitByTrust(values);
    if (gated.length === 0) return { ...layer, values: safe };
    if (trustsFilesOf(layer.agent, this.place)) return { ...layer, values: this.limited(values, layer.origin) };
    this.withheld.push(`${relativeIfInside(this.place.root, layer.origin)} (${gated.join(", ")})`);
    return { ...layer, values: safe };
  }

  private uncustomized(values: JsonObject): JsonObject {
    return this.place.launch.safeMode ? CUSTOMIZATIONS.reduce(withoutKey, values) : values;
  }

  private limited(values: JsonObject, origin: string): JsonObject {
    const { allowed, refused } = withinProjectLimits(values);
    if (refused.length > 0)
      this.warnings.push(`A project cannot set ${refused.join(" or ")}: skipped in ${withTilde(origin)}.`);
    return allowed;
  }
}
