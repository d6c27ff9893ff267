import type { Feature } from "../../session/feature.ts";

export const voiceFeature: Feature = {
  requests: {
    voiceStatus: async ({ runtime }) => (await import("./status.ts")).voiceStatus(runtime.config),
    transcribe: async ({ runtime }, { audio }) => ({
      text: await (await import("./upload.ts")).transcribeUpload(audio, runtime.config, runtime.closing.signal),
    }),
  },
};
