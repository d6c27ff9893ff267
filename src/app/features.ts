import { compactionFeature } from "../features/compaction/feature.ts";
import { permissionsFeature } from "../features/permissions/feature.ts";
import { shellFeature } from "../features/shell/feature.ts";
import type { Feature } from "../session/feature.ts";

/** Order matters: policies run, and features start, from first to last. */
export const FEATURES: readonly Feature[] = [permissionsFeature, shellFeature, compactionFeature];
