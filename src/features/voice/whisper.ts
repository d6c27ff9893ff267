import { basename, join } from "node:path";
import type { Config } from "../../config/config.ts";
import { environment } from "../../config/environment.ts";
import { namesIn, targetStatOf } from "../../platform/disk.ts";
import { chantoHome, resolvePath, withTilde } from "../../platform/paths.ts";
import { runProcess } from "../../platform/process.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Engine } from "./engine.ts";
import { complaint, findProgram, inPrivateFolder } from "./programs.ts";

const MODEL_URL = "https://huggingface.co/ggerganov/whisper.cpp/resolve/main/ggml-base.bin";
const TIMEOUT_MINUTES = 15;

const voiceFolder = (): string => join(chantoHome(), "voice");

function download(): string {
  return `curl -fL --create-dirs -o ${withTilde(join(voiceFolder(), basename(MODEL_URL)))} ${MODEL_URL}`;
}

function programOf(config: Config): string {
  const { whisper_bin } = config.settings.voice;
  const name = whisper_bin || "whisper-cli";
  // A relative path must not pick up a program from whichever project is open.
  const program = findProgram(basename(name) === name ? name : resolvePath(voiceFolder(), name), config);
  if (program) return program;
  if (whisper_bin)
    throw new Failure(`voice.whisper_bin is not a program: ${name}`, { fix: "Set it to the path of whisper-cli." });
  throw new Failure("Voice needs whisper.cpp, and whisper-cli is not on the PATH.", {
    fix: "Install it (`brew install whisper-cpp`, or conda-forge's whisper.cpp), or set whisper_bin under [voice]. To use a server instead, set provider or base_url there.",
  });
}

function modelOf({ settings }: Config): string {
  const wanted = settings.voice.whisper_model;
  const folder = voiceFolder();
  // Silero's model is in the same format, and only detects speech.
  const names = wanted
    ? [wanted, `ggml-${wanted}.bin`]
    : namesIn(folder).filter((name) => /^(?!.*silero).*\.bin$/i.test(name));
  const size = (path: string): number => targetStatOf(path)?.size ?? 0;
  const files = names.map((name) => resolvePath(folder, name)).filter((path) => targetStatOf(path)?.isFile());
  const [largest] = files.sort((one, other) => size(other) - size(one));
  if (largest) return largest;
  if (!wanted)
    throw new Failure(`There is no Whisper model in ${withTilde(folder)}.`, { fix: `Get one: ${download()}` });
  throw new Failure(`There is no Whisper model at ${withTilde(resolvePath(folder, wanted))}.`, {
    fix: `Correct voice.whisper_model, or remove it and get one: ${download()}`,
  });
}

export function whisperEngine(config: Config, language = "auto"): Engine {
  const program = programOf(config);
  const model = modelOf(config);
  return {
    name: `${basename(program)} with ${basename(model)}`,
    run: (wav, signal) =>
      inPrivateFolder(async (folder) => {
        const file = join(folder, "speech.wav");
        await Bun.write(file, wav);
        const { exitCode, stdout, stderr, killed } = await runProcess(
          [program, "--model", model, "--file", file, "--language", language, "--no-timestamps", "--no-prints"],
          { cwd: folder, env: environment(config), signal, timeoutMs: TIMEOUT_MINUTES * 60_000, graceMs: 0 },
        );
        signal.throwIfAborted();
        if (killed)
          throw new Failure(`whisper-cli did not finish in ${TIMEOUT_MINUTES} minutes.`, {
            fix: "Use a smaller model.",
          });
        // After a mistake in its arguments it prints its usage, and exits with 0.
        const error = /^error: (.*)/m.exec(stderr)?.[1];
        if (exitCode === 0 && !error) return stdout;
        const fix = error?.includes("language")
          ? 'Set voice.language to a code that Whisper knows, such as "en", or remove it.'
          : `Check that ${withTilde(model)} is a whole ggml model, and that ${withTilde(program)} is whisper.cpp's.`;
        throw new Failure(`${basename(program)} failed: ${complaint(error ?? stderr)}.`, { fix, detail: stderr });
      }),
  };
}
