import type { Feature } from "../../session/feature.ts";

export const voiceFeature: Feature = {
  commands: async () => [(await import("./command.ts")).voiceCommand],
  requests: {
    async dictate({ runtime }, { action }) {
      await runtime.use((await import("./dictation.ts")).microphone)[action]();
    },
    voiceStatus: async ({ runtime }) => (await import("./status.ts")).voiceStatus(runtime.config),
    transcribe: async ({ runtime }, { audio }) => ({
      text: await (await import("./upload.ts")).transcribeUpload(audio, runtime.config, runtime.closing.signal),
    }),
  },
};
