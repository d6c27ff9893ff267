import { join } from "node:path";
import { projectKey } from "../../platform/paths.ts";
import { ShadowGit } from "./shadow-git.ts";
import { Snapshots } from "./snapshots.ts";

/** The folder that holds every project's checkpoints. */
export class History {
  private readonly projects = new Map<string, { git: ShadowGit; snapshots: Snapshots }>();

  constructor(readonly folder: string) {}

  project(root: string): { git: ShadowGit; snapshots: Snapshots } {
    let project = this.projects.get(root);
    if (!project) {
      const git = new ShadowGit(join(this.folder, projectKey(root)), root);
      project = { git, snapshots: new Snapshots(git) };
      this.projects.set(root, project);
    }
    return project;
  }

  async settled(): Promise<void> {
    for (const { snapshots } of this.projects.values()) await snapshots.settled();
  }
}
