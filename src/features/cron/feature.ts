import type { Feature } from "../../session/feature.ts";
import { withScheduling } from "../loop/interactive.ts";
import { CRON_TOOLS, timetableSlot } from "./tools.ts";

export const cronFeature: Feature = {
  tools: (tools, agent) => withScheduling(tools, CRON_TOOLS, agent),
  leave({ runtime }, reason) {
    if (reason !== "rewind") runtime.use(timetableSlot).timetable?.clear();
  },
};
