import type { Feature } from "../../session/feature.ts";
import { withScheduling } from "../loop/interactive.ts";
import { CRON_TOOLS, timetableSlot } from "./tools.ts";

export const cronFeature: Feature = {
  requests: { scheduledTasks: ({ runtime }) => runtime.use(timetableSlot).timetable?.size ?? 0 },
  tools: (tools, agent) => withScheduling(tools, CRON_TOOLS, agent),
  leave({ runtime }, reason) {
    if (reason !== "rewind") runtime.use(timetableSlot).timetable?.clear();
  },
};
