import { expect, test } from "bun:test";
import { App } from "../support/index.ts";

test.each([true, false])("aider's and opencode's instructions follow [compat] = %p", async (on) => {
  await using app = new App({
    files: { "CONVENTIONS.md": "AIDER_MARK" },
    homeFiles: { ".config/opencode/AGENTS.md": "OPENCODE_MARK" },
    config: `[compat]\naider = ${on}\nopencode = ${on}`,
    otherwise: "ok",
  });
  const session = await app.open({ trust: true });
  await session.submit("hi");
  expect(app.server.last.userText.match(/\w+_MARK/g)).toEqual(on ? ["OPENCODE_MARK", "AIDER_MARK"] : null);
  expect(session.notices).toEqual([]);
});
