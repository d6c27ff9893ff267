/** What a session wants of its sandbox. Paths are absolute. */
export interface SandboxPolicy {
  /** The project's top folder, then the added ones. */
  workspace: string[];
  /** Where the session runs. Skills are read from here and from each folder above, up to the project's top. */
  cwd?: string;
  readOnly: boolean;
  allowWrite: string[];
  denyRead: string[];
  allowSshAgent: boolean;
  /** With "proxy", the only way out is Chanto's own proxy. */
  network: "open" | "none" | "proxy";
}

/** How a path and all below it may be used. Of two rules, the one for the deeper path wins. */
export interface Rule {
  path: string;
  /** A hidden path looks empty. A scratch folder does too, but can be written to. */
  access: "write" | "read" | "hide" | "scratch";
  folder: boolean;
  /** What is shown at the path, where that is a link in a hidden folder. */
  source?: string;
  /** Changes when the path is replaced. */
  identity: string;
}

/** A protected path that no mount can hold: it does not exist, it is a link, or it is an empty folder that may go. */
export interface Gap {
  path: string;
  link?: string;
  /** The identity of that folder. Whoever removes it from outside, as another session does, removes its mount too. */
  emptyFolder?: string;
  /** An empty folder can stand in for it without disturbing anything. */
  fillable: boolean;
}

export interface Layout {
  /** Shallowest first. */
  rules: Rule[];
  gaps: Gap[];
}
