import { loadConfig } from "../config/load.ts";
import type { Client, Host } from "../protocol/client.ts";
import type { Launch } from "../protocol/launch.ts";
import { localClient } from "../session/client.ts";
import { Session } from "../session/session.ts";
import { Store } from "../store/store.ts";
import { openConversation } from "./conversation.ts";
import { FEATURES } from "./features.ts";
import { chooseTools } from "./tools.ts";

/** Opens sessions in this process. */
export class LocalHost implements Host {
  private readonly sessions: Session[] = [];

  async open(launch: Launch): Promise<Client> {
    let config = await loadConfig(launch);
    const store = new Store(launch.ephemeral ?? false);
    const conversation = await openConversation(store, config);
    // Another project's session resumes in that project.
    const { root, cwd } = conversation.log.info;
    if (root !== config.root) config = await loadConfig({ ...launch, cwd });

    const session = new Session({ config, store, ...conversation, tools: chooseTools(launch), features: FEATURES });
    this.sessions.push(session);
    return localClient(session);
  }

  async close(): Promise<void> {
    await Promise.all(this.sessions.map((session) => session.close()));
  }
}
