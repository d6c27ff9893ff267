import { problemText } from "../../protocol/problem.ts";
import type { View } from "../../protocol/view.ts";
import type { Finding } from "./finding.ts";
import type { SettingInForce } from "./settings.ts";

/** What `--json` prints. */
export interface Report {
  ok: boolean;
  version: string;
  platform: string;
  findings: (Finding & { check: string })[];
  settings: SettingInForce[];
}

const MARKS: Record<Finding["status"], string> = { ok: "✓", skipped: "-", warning: "!", error: "✗" };

/** The worst comes last, where a terminal leaves it in sight. */
export function reportView({ version, platform, findings, settings }: Report): View {
  const given = settings.filter(({ origins }) => origins.length > 0);
  const bySource = [...Map.groupBy(given, ({ origins }) => origins.join(" and "))].map(
    ([source, set]): View => ({
      kind: "table",
      title: `From ${source}`,
      rows: set.map(({ key, value }) => [`${key} = ${value}`]),
    }),
  );
  const rows = findings
    .filter(({ status }) => status === "ok" || status === "skipped")
    .map(({ status, check, message }) => [MARKS[status], check, message]);
  const problems = (["warning", "error"] as const).flatMap((tone) =>
    findings
      .filter(({ status }) => status === tone)
      .map((one): View => ({ kind: "text", tone, text: `${MARKS[tone]} ${one.check}: ${problemText(one)}` })),
  );
  return {
    kind: "group",
    views: [
      ...bySource,
      { kind: "table", title: `Chanto ${version} on ${platform}`, rows },
      ...(problems.length > 0 ? problems : [{ kind: "text", text: "No problems.", tone: "success" } as const]),
    ],
  };
}
