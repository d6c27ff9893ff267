import { expect, test } from "bun:test";
import { parseKeypress } from "@opentui/core";
import { parseStroke, toKey } from "../../src/frontends/tui/keys/key.ts";
import { Keymap } from "../../src/frontends/tui/keys/keymap.ts";
import { parseKeybindings } from "../../src/frontends/tui/keys/parse.ts";
import { keysView } from "../../src/frontends/tui/prompt/shortcuts.ts";
import { matching } from "../../src/view/matching.ts";

const file = (context: string, bindings: object) => JSON.stringify({ bindings: [{ context, bindings }] }, null, 2);

test.each([
  ["K", "Shift+K"],
  ["\x1b[107;6u", "shift+CONTROL+k"],
  ["\x1bp", "option+p"],
  ["\x1b[99;9u", "cmd+c"],
  ["\x1b[1089::99;5u", "ctrl+c"],
  ["\n", "ctrl+j"],
  ["\x1b[57414u", "Return"],
  ["\x1b[47:63;2u", "?"],
  ["+", "+"],
])("the terminal's %j is the binding %s", (sent, written) => {
  const parsed = parseKeypress(sent, { useKittyKeyboard: true });
  expect(parsed && toKey(parsed).stroke).toBe(parseStroke(written) ?? "unreadable");
});

test("a chord must be finished within three seconds, and a broken one lets its last key through", () => {
  const keymap = new Keymap(parseKeybindings(file("Chat", { "ctrl+k ctrl+t": "app:toggleTodos" })).bindings);
  const press = (stroke: string, at: number) => keymap.resolve(stroke, ["Chat"], at);
  expect([press("ctrl+k", 0), press("ctrl+t", 3000)]).toEqual(["chord", ["app:toggleTodos"]]);
  expect([press("ctrl+k", 4000), press("ctrl+t", 7001)]).toEqual(["chord", []]);
  expect([press("ctrl+k", 8000), press("enter", 8001)]).toEqual(["chord", ["chat:submit"]]);
});

test("a hint never names a key that another binding hides", () => {
  const bindings = { "ctrl+s": null, "ctrl+t": "command:diff", "ctrl+g g": "chat:stash", "alt+n": "chat:newline" };
  const keymap = new Keymap(parseKeybindings(file("Chat", bindings)).bindings);
  const actions = ["app:toggleMouse", "app:toggleTodos", "chat:externalEditor", "chat:newline"] as const;
  expect(actions.map((action) => keymap.keysFor(action))).toEqual(["f2", undefined, "ctrl+x ctrl+e", "alt+n"]);
});

test("/help lists every key that Chanto comes with at the prompt", () => {
  const keymap = new Keymap();
  const view = keysView(keymap, false);
  const listed = view.kind === "table" ? view.rows.flatMap(([keys = ""]) => keys.split(", ")) : [];
  expect(listed.sort()).toEqual(["/", "@", "!", ...keymap.inForce().map(({ keys }) => keys)].sort());
});

test("each bad binding is named, and the good ones still apply", () => {
  const text = file("Chat", {
    "ctrl+e": "chat:externalEditr",
    "ctrl+c": "chat:submit",
    "hyper+wat": "chat:submit",
    "ctrl+y": 7,
    "ctrl+s": null,
    "alt+o": "chat:fastMode",
    "alt+d": "diff:nextFile",
    "alt+c": "command:compact",
  });
  const { bindings, faults } = parseKeybindings(text);
  expect(bindings.map(({ keys }) => keys)).toEqual(["ctrl+s", "alt+o", "alt+d", "alt+c"]);
  expect(faults).toEqual([
    '"ctrl+e" in Chat: there is no action "chat:externalEditr" (did you mean "chat:externalEditor"?)',
    '"ctrl+c" in Chat: ctrl+c is reserved',
    '"hyper+wat" in Chat: this is not a keystroke that Chanto can read',
    '"ctrl+y" in Chat: the action must be a name or null',
  ]);
  expect(parseKeybindings(file("Caht", {})).faults).toEqual(['there is no context "Caht" (did you mean "Chat"?)']);
});

test("a BOM, CRLF, comments, spaces and letter case change nothing", () => {
  const untidy = `\uFEFF// mine\n${file("chat", { " Ctrl + E ": "Chat:ExternalEditor" })}\n\n`.replaceAll("\n", "\r\n");
  expect(parseKeybindings(untidy)).toEqual({
    bindings: [{ context: "Chat", keys: "ctrl+e", action: "chat:externalEditor" }],
    faults: [],
  });
});

test("a list ranks an exact name, then a start, then words, and scattered letters only as a last resort", () => {
  const rank = (query: string, ...names: string[]) => matching(names, query, (name) => ({ names: [name] }));
  expect(rank("mode", "automode", "models", "my-odd-e", "mode")).toEqual(["mode", "models", "automode"]);
  expect(rank("cmpt", "context", "compact")).toEqual(["compact"]);
  expect(rank("cart fix", "Fix the cart", "Fix the car")).toEqual(["Fix the cart"]);
});
