import "./builtins.ts";
import { access, keepToken, statusOf, token } from "./api.ts";
import { App } from "./app.ts";
import { byId, complain } from "./dom.ts";
import { Microphone } from "./microphone.ts";

const app = new App();
const microphone = new Microphone(app.composer);

function fragment(name: string): string | undefined {
  return new URLSearchParams(location.hash.slice(1)).get(name) ?? undefined;
}

function askForToken(reason: string): void {
  if (!byId("gate").hidden) return;
  byId("gate-reason").textContent = reason;
  byId("app").hidden = true;
  byId("gate").hidden = false;
  byId("token").focus();
}

/** Shows what the address names. */
async function enter(): Promise<void> {
  const [given, session] = [fragment("token"), fragment("session")];
  if (given) {
    keepToken(given);
    // The token must not stay in the address bar, where it would be seen, copied or bookmarked.
    history.replaceState(null, "", session ? `#session=${session}` : location.pathname);
  }
  if (!token()) return askForToken("This page needs its server's token.");
  byId("gate").hidden = true;
  byId("app").hidden = false;
  try {
    await app.open(session);
  } catch (error) {
    if (statusOf(error) === 401) return;
    if (session) await app.open().catch(() => {});
    complain(error);
  }
  await microphone.offer();
}

function setTheme(theme: string): void {
  document.documentElement.dataset.theme = theme;
  byId<HTMLSelectElement>("theme").value = theme;
}

setTheme(localStorage.getItem("theme") ?? "");
byId("theme").addEventListener("change", () => {
  const { value } = byId<HTMLSelectElement>("theme");
  setTheme(value);
  localStorage.setItem("theme", value);
});
access.addEventListener("refused", () => askForToken("The token was refused. A server makes a new one at each start."));
byId("gate").addEventListener("submit", (event) => {
  event.preventDefault();
  const field = byId<HTMLInputElement>("token");
  // The whole address will do too.
  keepToken(new URLSearchParams(URL.parse(field.value)?.hash.slice(1)).get("token") ?? field.value);
  field.value = "";
  void enter();
});
addEventListener("hashchange", enter);
void enter();
