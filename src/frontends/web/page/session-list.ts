import { ago } from "../../../view/format.ts";
import { type Content, html } from "../../../view/html/markup.ts";
import { call, get } from "./api.ts";
import { attempt, byId, onClick, render } from "./dom.ts";
import { folderName } from "./status.ts";

const LISTED = 100;
const POLL_MS = 10_000;
const TYPING_MS = 120;

interface Row {
  id: string;
  /** Set while it is open in the server. */
  handle: string | null;
  busy: boolean;
  saved: boolean;
  title: string | null;
  cwd: string;
  branch: string | null;
  updated: number;
}

/** The open and the saved sessions. On a narrow screen it is a drawer. */
export class SessionList {
  private readonly search = byId<HTMLInputElement>("search");
  private rows: Row[] = [];
  private current?: string;
  private due?: ReturnType<typeof setTimeout>;
  private asked = 0;

  /** `open` with no id starts a new session. */
  constructor(open: (id?: string) => Promise<void>) {
    const choose = (id?: string): void => {
      this.browse(false);
      attempt(open(id));
    };
    onClick(byId("sessions"), "session", choose);
    onClick(byId("sessions"), "close", (handle) => attempt(this.close(handle)));
    byId("new").addEventListener("click", () => choose());
    byId("menu").addEventListener("click", () => this.browse(true));
    byId("scrim").addEventListener("click", () => this.browse(false));
    byId("sidebar").addEventListener("keydown", ({ key }) => key === "Escape" && this.browse(false));
    // A phone that is turned on its side may have room for both.
    addEventListener("resize", () => byId("menu").checkVisibility() || this.browse(false));
    this.search.addEventListener("input", () => this.refresh());
    setInterval(() => !document.hidden && this.current && this.refresh(), POLL_MS);
  }

  mark(id: string): void {
    this.current = id;
    this.draw();
    this.refresh();
  }

  private browse(open: boolean): void {
    if (open === byId("main").inert) return;
    byId("app").classList.toggle("browsing", open);
    byId("main").inert = open;
    byId("menu").ariaExpanded = String(open);
    byId(open ? "new" : "menu").focus();
  }

  private async close(handle: string): Promise<void> {
    await call(`/sessions/${handle}`, { method: "DELETE" });
    this.refresh();
  }

  private refresh(): void {
    clearTimeout(this.due);
    this.due = setTimeout(async () => {
      const mine = ++this.asked;
      const query = new URLSearchParams({ q: this.search.value, limit: String(LISTED) });
      // The page says once that the server is out of reach, and the list stays as it was.
      const reply = await get<{ sessions: Row[] }>(`/sessions?${query}`).catch(() => undefined);
      if (!reply || mine !== this.asked) return;
      this.rows = reply.sessions;
      this.draw();
    }, TYPING_MS);
  }

  private draw(): void {
    const rows = this.rows.filter(({ saved, busy, title, id }) => saved || busy || title || id === this.current);
    const groups = Map.groupBy(rows, ({ handle }) => (handle ? "Open" : "Saved"));
    const lists = (["Open", "Saved"] as const).map((name) => {
      const group = groups.get(name);
      return group && html`<h2>${name}</h2><ul>${group.map((row) => this.rowHtml(row))}</ul>`;
    });
    const none = rows.length === 0 && this.search.value.trim() && "No session matches.";
    const note = rows.length >= LISTED ? "Search to find older sessions." : none;
    render(byId("sessions"), [lists, note && html`<p>${note}</p>`]);
  }

  private rowHtml({ id, handle, busy, title, cwd, branch, updated }: Row): Content {
    const name = title ?? "New session";
    const facts = [busy ? "● Working" : ago(Date.now() - updated), folderName(cwd), branch].filter(Boolean).join(" · ");
    const close =
      handle !== null &&
      !busy &&
      id !== this.current &&
      html`<button type="button" class="quiet icon" data-close="${handle}" aria-label="Close ${name}" title="Close. It stays saved">×</button>`;
    return html`<li class="session"><button type="button" data-session="${id}" aria-current="${String(id === this.current)}"><span>${name}</span><small>${facts}</small></button>${close}</li>`;
  }
}
