import { btwFeature } from "../features/btw/feature.ts";
import { buffersFeature } from "../features/buffers/feature.ts";
import { checkpointsFeature } from "../features/checkpoints/feature.ts";
import { clientToolsFeature } from "../features/client-tools/feature.ts";
import { compactionFeature } from "../features/compaction/feature.ts";
import { composerFeature } from "../features/composer/feature.ts";
import { contextFeature } from "../features/context/feature.ts";
import { costFeature } from "../features/cost/feature.ts";
import { cronFeature } from "../features/cron/feature.ts";
import { doctorFeature } from "../features/doctor/feature.ts";
import { environmentFeature } from "../features/environment/feature.ts";
import { extensionsFeature } from "../features/extensions/feature.ts";
import { feedbackFeature } from "../features/feedback/feature.ts";
import { formattingFeature } from "../features/formatting/feature.ts";
import { goalFeature } from "../features/goal/feature.ts";
import { helpFeature } from "../features/help/feature.ts";
import { hooksFeature } from "../features/hooks/feature.ts";
import { ideFeature } from "../features/ide/feature.ts";
import { importFeature } from "../features/import/feature.ts";
import { instructionsFeature } from "../features/instructions/feature.ts";
import { lessonsFeature } from "../features/lessons/feature.ts";
import { logsFeature } from "../features/logs/feature.ts";
import { loopFeature } from "../features/loop/feature.ts";
import { mcpFeature } from "../features/mcp/feature.ts";
import { memoryFeature } from "../features/memory/feature.ts";
import { modelsFeature } from "../features/models/feature.ts";
import { monitorFeature } from "../features/monitor/feature.ts";
import { optimizeFeature } from "../features/optimize/feature.ts";
import { outputStylesFeature } from "../features/output-styles/feature.ts";
import { permissionsFeature } from "../features/permissions/feature.ts";
import { pluginsFeature } from "../features/plugins/feature.ts";
import { presenceFeature } from "../features/presence/feature.ts";
import { privacyFeature } from "../features/privacy/feature.ts";
import { recapFeature } from "../features/recap/feature.ts";
import { releaseNotesFeature } from "../features/release-notes/feature.ts";
import { resourcesFeature } from "../features/resources/feature.ts";
import { runnerFeature } from "../features/runner/feature.ts";
import { runsFeature } from "../features/runs/feature.ts";
import { sandboxFeature } from "../features/sandbox/feature.ts";
import { sdkFeature } from "../features/sdk/feature.ts";
import { secretsFeature } from "../features/secrets/feature.ts";
import { sessionsFeature } from "../features/sessions/feature.ts";
import { settingsFeature } from "../features/settings/feature.ts";
import { shareFeature } from "../features/share/feature.ts";
import { shellFeature } from "../features/shell/feature.ts";
import { skillsFeature } from "../features/skills/feature.ts";
import { spendFeature } from "../features/spend/feature.ts";
import { statusFeature } from "../features/status/feature.ts";
import { structuredOutputFeature } from "../features/structured-output/feature.ts";
import { subagentsFeature } from "../features/subagents/feature.ts";
import { teamFeature } from "../features/team/feature.ts";
import { terminalFeature } from "../features/terminal/feature.ts";
import { testGuardFeature } from "../features/test-guard/feature.ts";
import { todosFeature } from "../features/todos/feature.ts";
import { trustFeature } from "../features/trust/feature.ts";
import { upgradeFeature } from "../features/upgrade/feature.ts";
import { verifyFeature } from "../features/verify/feature.ts";
import { visionFeature } from "../features/vision/feature.ts";
import { voiceFeature } from "../features/voice/feature.ts";
import type { Feature } from "../session/feature.ts";

/** Order matters: policies run, and features start, from first to last. */
export const FEATURES: readonly Feature[] = [
  logsFeature,
  trustFeature,
  secretsFeature,
  sessionsFeature,
  modelsFeature,
  subagentsFeature,
  environmentFeature,
  instructionsFeature,
  outputStylesFeature,
  pluginsFeature,
  skillsFeature,
  memoryFeature,
  lessonsFeature,
  mcpFeature,
  composerFeature,
  ideFeature,
  hooksFeature,
  buffersFeature,
  permissionsFeature,
  sandboxFeature,
  shellFeature,
  formattingFeature,
  checkpointsFeature,
  todosFeature,
  compactionFeature,
  contextFeature,
  shareFeature,
  structuredOutputFeature,
  terminalFeature,
  settingsFeature,
  helpFeature,
  doctorFeature,
  feedbackFeature,
  privacyFeature,
  releaseNotesFeature,
  btwFeature,
  costFeature,
  cronFeature,
  extensionsFeature,
  goalFeature,
  importFeature,
  loopFeature,
  monitorFeature,
  optimizeFeature,
  presenceFeature,
  recapFeature,
  runnerFeature,
  runsFeature,
  sdkFeature,
  spendFeature,
  statusFeature,
  teamFeature,
  testGuardFeature,
  upgradeFeature,
  verifyFeature,
  visionFeature,
  voiceFeature,
  resourcesFeature,
  clientToolsFeature,
];
