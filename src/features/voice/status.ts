import type { Config } from "../../config/config.ts";
import { toProblem } from "../../protocol/problem.ts";
import type { VoiceStatus } from "../../protocol/requests/voice.ts";
import { backendOf, openEngine } from "./engine.ts";
import { destinationOf } from "./hosted.ts";
import { recordersFor } from "./recorders.ts";

export function voiceStatus(config: Config): VoiceStatus {
  const status: VoiceStatus = { backend: backendOf(config), ready: false, maxSecs: config.settings.voice.max_secs };
  try {
    // Said even while the server's key is missing.
    if (status.backend === "hosted") status.sendsTo = destinationOf(config);
    status.engine = openEngine(config).name;
    status.ready = true;
  } catch (error) {
    status.problem = toProblem(error);
  }
  try {
    status.recorder = recordersFor(config)[0]?.name;
  } catch (error) {
    status.recorderProblem = toProblem(error);
  }
  return status;
}
