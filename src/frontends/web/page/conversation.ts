import { plural } from "../../../platform/text.ts";
import type { Block } from "../../../view/transcript/block.ts";
import { blockHtml } from "./blocks.ts";
import { byId, render } from "./dom.ts";

/** How many blocks are mounted at a time, so that a long conversation costs what a short one does. */
const PAGE = 120;
/** Within this many pixels of the end, the view follows it. */
const NEAR_END = 40;

interface Mounted {
  element: HTMLElement;
  version: number;
}

/** The transcript on the page: its latest blocks, and earlier ones as the user scrolls back. */
export class Conversation {
  private readonly scroller = byId("scroller");
  private readonly list = byId("blocks");
  private readonly earlier = byId("earlier");
  private readonly mounted = new Map<Block, Mounted>();
  private blocks: readonly Block[] = [];
  /** The index of the first mounted block. */
  private first = 0;
  private following = true;
  private lastTop = 0;

  constructor() {
    const { scroller } = this;
    scroller.addEventListener("scroll", () => this.scrolled());
    this.earlier.addEventListener("click", () => this.showEarlier());
    byId("latest").addEventListener("click", () => this.toEnd());
    this.list.addEventListener("click", ({ target }) => {
      // What the user unfolds must not be scrolled away.
      if (!(target as Element).closest("summary")) return;
      this.following = false;
      requestAnimationFrame(() => this.scrolled());
    });
    this.list.addEventListener("toggle", ({ target }) => this.unfold(target as HTMLElement), true);
    const resized = new ResizeObserver(() => this.following && this.toEnd());
    for (const element of [scroller, byId("column")]) resized.observe(element);
  }

  show(blocks: readonly Block[]): void {
    if (blocks !== this.blocks) this.following = true;
    this.blocks = blocks;
    if (this.following) this.first = Math.max(0, blocks.length - PAGE);
    const view = blocks.slice(this.first).find((block) => block.kind === "view" && !this.mounted.has(block));
    this.draw();
    if (!this.following) return;
    this.toEnd();
    if (view) this.showTop(view);
  }

  toEnd(): void {
    this.following = true;
    this.scroller.scrollTop = this.scroller.scrollHeight;
    this.lastTop = this.scroller.scrollTop;
    byId("latest").hidden = true;
  }

  /** A command's output that is taller than the screen is read from its top. */
  private showTop(block: Block): void {
    const { scroller } = this;
    const element = this.mounted.get(block)?.element;
    if (!element || element.offsetHeight < scroller.clientHeight) return;
    this.following = false;
    scroller.scrollTop = element.offsetTop - NEAR_END;
  }

  private draw(): void {
    // The blocks that hold the place of forgotten ones are all one object, and show nothing.
    const wanted = new Set(this.blocks.slice(this.first));
    for (const [block, { element }] of this.mounted) {
      if (wanted.has(block)) continue;
      element.remove();
      this.mounted.delete(block);
    }
    let next = this.list.firstChild;
    for (const block of wanted) {
      const mounted = this.mounted.get(block) ?? { element: document.createElement("div"), version: -1 };
      this.mounted.set(block, mounted);
      if (mounted.version !== block.version || block.kind === "retry") this.drawBlock(block, mounted);
      if (mounted.element === next) next = next.nextSibling;
      else this.list.insertBefore(mounted.element, next);
    }
    this.earlier.hidden = this.first === 0;
    this.earlier.textContent = `Show earlier (${plural(this.first, "item")})`;
    byId("welcome").hidden = this.blocks.length > 0;
  }

  private drawBlock(block: Block, mounted: Mounted): void {
    mounted.version = block.version;
    render(mounted.element, blockHtml(block, mounted.element.matches(":has(> [open])")));
  }

  private unfold({ parentElement }: HTMLElement): void {
    for (const [block, mounted] of this.mounted) if (mounted.element === parentElement) this.drawBlock(block, mounted);
  }

  private scrolled(): void {
    const { scrollTop, scrollHeight, clientHeight } = this.scroller;
    // Content that grows moves the end away too, but only the user moves the view up.
    if (scrollHeight - scrollTop - clientHeight < NEAR_END && scrollTop >= this.lastTop) this.following = true;
    else if (scrollTop < this.lastTop && scrollHeight - scrollTop - clientHeight > 1) this.following = false;
    this.lastTop = scrollTop;
    byId("latest").hidden = this.following;
    if (!this.following && this.first > 0 && scrollTop < clientHeight) this.showEarlier();
  }

  private showEarlier(): void {
    const { scroller } = this;
    const fromEnd = scroller.scrollHeight - scroller.scrollTop;
    this.following = false;
    this.first = Math.max(0, this.first - PAGE);
    this.draw();
    scroller.scrollTop = scroller.scrollHeight - fromEnd;
  }
}
