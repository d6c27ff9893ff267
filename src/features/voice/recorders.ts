import type { Config } from "../../config/config.ts";
import type { Environment } from "../../platform/process.ts";
import { Failure } from "../../protocol/problem.ts";
import { findProgram, INSTALL_FFMPEG } from "./programs.ts";
import { FFMPEG_FORMAT, FFMPEG_QUIET, RATE } from "./wav.ts";

/** A command that prints the microphone's sound until it is stopped. */
export interface Recorder {
  name: string;
  argv: string[];
  env?: Environment;
}

const PULSE = "pulse:";
/** Or ffmpeg would hold sound back, to study it and to fill its buffer. */
const AT_ONCE = {
  in: ["-probesize", "32", "-analyzeduration", "0"],
  pulse: ["-fragment_size", "9600"],
  out: ["-flush_packets", "1"],
};
const REC_FORMAT = [
  "-q",
  "--buffer",
  "2048",
  "-t",
  "raw",
  "-r",
  String(RATE),
  "-c",
  "1",
  "-b",
  "16",
  "-e",
  "signed",
  "-L",
  "-",
];

/** ffmpeg's input formats, each with its name for the device. */
function ffmpegInputs(device: string | undefined, platform: string): [format: string, input: string][] {
  if (platform === "darwin") return [["avfoundation", `:${device?.replace(/^:/, "") ?? "default"}`]];
  // DirectShow has no default device.
  if (platform === "win32") return device ? [["dshow", `audio=${device.replace(/^audio=/, "")}`]] : [];
  if (device?.startsWith(PULSE)) return [["pulse", device.slice(PULSE.length)]];
  return device
    ? [["alsa", device]]
    : [
        ["pulse", "default"],
        ["alsa", "default"],
      ];
}

function recDevice(device?: string): Environment | undefined {
  if (device?.startsWith(PULSE)) return { AUDIODRIVER: "pulseaudio", AUDIODEV: device.slice(PULSE.length) };
  return device ? { AUDIODEV: device } : undefined;
}

/** How to find a microphone's name. */
export function deviceHint(platform: string = process.platform): string {
  if (platform === "darwin")
    return 'Allow your terminal under System Settings > Privacy & Security > Microphone, or set voice.device to a name from `ffmpeg -f avfoundation -list_devices true -i ""`.';
  if (platform === "win32") return "Set voice.device to a name from `ffmpeg -f dshow -list_devices true -i dummy`.";
  return `Check the microphone, or set voice.device to a name from \`arecord -L\`, or to ${PULSE}NAME with one from \`pactl list short sources\`.`;
}

/** The ways to record here, to be tried in order. Throws if there is none. */
export function recordersFor(config: Config, platform: string = process.platform): Recorder[] {
  const device = config.settings.voice.device || undefined;
  const [ffmpeg, rec] = [findProgram("ffmpeg", config), findProgram("rec", config)];
  const recorders: Recorder[] = [];
  if (ffmpeg)
    for (const [format, input] of ffmpegInputs(device, platform)) {
      const source = [...AT_ONCE.in, ...(format === "pulse" ? AT_ONCE.pulse : []), "-f", format, "-i", input];
      recorders.push({
        name: "ffmpeg",
        argv: [ffmpeg, ...FFMPEG_QUIET, ...source, ...FFMPEG_FORMAT, ...AT_ONCE.out, "-"],
      });
    }
  if (rec) recorders.push({ name: "rec", argv: [rec, ...REC_FORMAT], env: recDevice(device) });
  if (recorders.length > 0) return recorders;
  if (ffmpeg) throw new Failure("On Windows, ffmpeg needs the microphone's name.", { fix: deviceHint(platform) });
  throw new Failure("Voice needs ffmpeg or SoX's rec to record, and neither is on the PATH.", { fix: INSTALL_FFMPEG });
}
