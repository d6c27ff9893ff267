import { problemText, toProblem } from "../../../protocol/problem.ts";
import { type Content, html } from "../../../view/html/markup.ts";

interface Policy {
  createHTML(source: string): string;
}
declare global {
  var trustedTypes: { createPolicy(name: string, rules: Policy): Policy } | undefined;
}

const unchanged: Policy = { createHTML: (source) => source };
/** The page's one way to make markup. What reaches it has been through `html`, which escapes all outside text. */
const policy = globalThis.trustedTypes?.createPolicy("chanto", unchanged) ?? unchanged;
/** The folds that the user has opened or closed, which then stay that way. */
const toggled = new WeakSet<Element>();

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/** Listens for clicks on whatever in `root` has the attribute `data-<name>`, now or later. */
export function onClick(root: HTMLElement, name: string, act: (value: string, element: HTMLElement) => void): void {
  root.addEventListener("click", ({ target }) => {
    const element = (target as Element).closest<HTMLElement>(`[data-${name}]`);
    if (element) act(element.getAttribute(`data-${name}`) ?? "", element);
  });
}

document.addEventListener("click", ({ target }) => {
  const fold = (target as Element).closest("summary")?.parentElement;
  if (fold) toggled.add(fold);
});

/** Makes `element` hold `content`. Only what differs changes, so the focus, a selection and open folds survive. */
export function render(element: Element, content: Content): void {
  const template = document.createElement("template");
  template.innerHTML = policy.createHTML(html`${content}`.source);
  patchChildren(element, template.content);
}

function patchChildren(parent: Node, wanted: Node): void {
  let old = parent.firstChild;
  for (const node of [...wanted.childNodes]) {
    const next = old?.nextSibling ?? null;
    if (!old) parent.appendChild(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (!old.isEqualNode(node)) patch(old, node);
    old = next;
  }
  while (old?.nextSibling) old.nextSibling.remove();
  old?.remove();
}

function patch(old: Node, wanted: Node): void {
  if (!(old instanceof Element && wanted instanceof Element)) {
    old.nodeValue = wanted.nodeValue;
    return;
  }
  if (toggled.has(old)) wanted.toggleAttribute("open", old.hasAttribute("open"));
  for (const name of old.getAttributeNames()) if (!wanted.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of wanted.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  patchChildren(old, wanted);
}

/** Tells a screen reader. */
export function announce(text: string): void {
  byId("announcer").replaceChildren(text);
}

/** Shows what went wrong above the prompt, or with no argument takes it away. */
export function complain(error?: unknown): void {
  const textContent = error ? problemText(toProblem(error)) : "";
  Object.assign(byId("problem"), { textContent, hidden: !error });
}

export function attempt(work: Promise<unknown>): void {
  work.catch(complain);
}

/** There is no keyboard until a field is touched, and then it covers half the screen. */
export function isTouchScreen(): boolean {
  return matchMedia("(pointer: coarse)").matches;
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
