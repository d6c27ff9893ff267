import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const ROOT = join(import.meta.dir, "..");
const MANUAL = [...new Bun.Glob("docs/*.md").scanSync(ROOT)];

const prose = (page) => readFileSync(join(ROOT, page), "utf8").replace(/^```.*?^```/gms, "");
const links = (page) => [...prose(page).matchAll(/\]\((?!https?:)([^)\s]+)\)/g)].map(([, target]) => target);
/** As GitHub makes them. */
const anchors = (page) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link in the manual leads to a file and a heading", () => {
  const dead = ["README.md", "CHANGELOG.md", ...MANUAL].flatMap((page) =>
    links(page).flatMap((link) => {
      const [file, anchor] = link.split("#");
      const target = file ? join(dirname(page), file) : page;
      const found = existsSync(join(ROOT, target)) && (!anchor || anchors(target).includes(anchor));
      return found ? [] : `${page}: ${link}`;
    }),
  );
  expect(dead).toEqual([]);
});

test("the README lists every page of the manual", () => {
  expect(links("README.md")).toEqual(expect.arrayContaining(MANUAL));
});
