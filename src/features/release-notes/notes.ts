import CHANGELOG from "../../../CHANGELOG.md" with { type: "text" };
import { Failure } from "../../protocol/problem.ts";

/** One version's notes, or all with the newest last, where a terminal leaves it in sight. */
export function releaseNotes(wanted: string, changelog: string = CHANGELOG): string {
  const sections = changelog.split(/^(?=## )/m).filter((section) => section.startsWith("## "));
  if (!wanted) return sections.reverse().join("\n");
  const versions = sections.map((section) => section.split(/\s/)[1] ?? "");
  const found = sections[versions.findIndex((one) => one.toLowerCase() === wanted.toLowerCase().replace(/^v/, ""))];
  if (found) return found;
  throw new Failure(`There are no notes for ${wanted}.`, { fix: `This copy has those for ${versions.join(", ")}.` });
}
