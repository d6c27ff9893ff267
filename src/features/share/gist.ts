import { runProcess } from "../../platform/process.ts";
import { Failure } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";

const UPLOAD_TIMEOUT_MS = 120_000;

/** Shows the page's source, and uploads those same bytes once the user has typed yes. */
export async function uploadGist({ show, ask, turn }: CommandContext, name: string, page: string): Promise<void> {
  const gh = Bun.which("gh", { PATH: process.env.PATH });
  if (!gh) {
    throw new Failure("Nothing was uploaded: --gist needs the GitHub CLI.", {
      fix: "Install gh and run `gh auth login`, or send the file yourself.",
    });
  }
  show({ kind: "code", text: page });
  const size = Buffer.byteLength(page).toLocaleString("en-US");
  const title = `Upload these ${size} bytes as a secret gist? Anyone who has its URL can read it. Type yes`;
  if ((await ask({ kind: "input", title }))?.trim().toLowerCase() !== "yes")
    throw new Failure("Nothing was uploaded.", { fix: "Type yes to upload." });

  const { exitCode, stdout, stderr, killed } = await runProcess([gh, "gist", "create", "--filename", name, "-"], {
    stdin: page,
    signal: turn.signal,
    timeoutMs: UPLOAD_TIMEOUT_MS,
  });
  if (killed) throw new Failure("The upload was cut short.", { fix: "`gh gist list` shows whether it arrived." });
  if (exitCode !== 0)
    throw new Failure(`gh could not create the gist: ${stderr.trim()}`, { fix: "Check `gh auth status`." });
  show(stdout.trim());
}
