import {
  type ClipboardService,
  createClipboard,
  createHostClipboard,
  createRendererClipboardAdapter,
  type HostClipboardService,
} from "@opentui/core";
import type { Screen } from "./screen.ts";

/** The system's clipboard, and the terminal's (OSC 52), which is the one that works over SSH. */
export class Clipboard {
  private host?: HostClipboardService;

  constructor(private readonly screen: Screen) {}

  private get service(): ClipboardService {
    this.host ??= createHostClipboard();
    return createClipboard({ host: this.host, terminal: createRendererClipboardAdapter(this.screen.renderer) });
  }

  /** Resolves to whether any clipboard could be reached. */
  async copy(text: string): Promise<boolean> {
    const { host, terminal } = await this.service.writeText(text, { destination: "all-available" });
    return host.status === "written" || terminal.status === "attempted";
  }

  /** An image if the clipboard holds one, else its text. */
  async read(): Promise<Uint8Array | string | undefined> {
    const result = await this.service.read({ preferredTypes: ["image/png", "text/plain"] });
    if (result.status !== "read") return undefined;
    const { mimeType, bytes } = result.representation;
    return mimeType.startsWith("image/") ? bytes : new TextDecoder().decode(bytes);
  }

  async close(): Promise<void> {
    await this.host?.dispose();
  }
}
