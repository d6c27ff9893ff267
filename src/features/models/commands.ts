import type { Command } from "../../session/command.ts";
import { modelsCommand, providersCommand } from "./listing.ts";
import { loginCommand, logoutCommand } from "./login.ts";
import { setupCommand } from "./setup.ts";
import { modelCommand } from "./switch.ts";
import { effortCommand, thinkCommand } from "./thinking.ts";

export const commands: Command[] = [
  modelCommand,
  modelsCommand,
  effortCommand,
  thinkCommand,
  loginCommand,
  logoutCommand,
  providersCommand,
  setupCommand,
];
