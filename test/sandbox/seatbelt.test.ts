import { expect, test } from "bun:test";
import { planLayout } from "../../src/workspace/sandbox/layout.ts";
import { seatbeltArgs } from "../../src/workspace/sandbox/seatbelt.ts";
import { Scratch } from "../support/index.ts";

test("the profile denies by default, and puts each protection after the grant that it narrows", async () => {
  await using scratch = new Scratch({ git: true, homeFiles: { ".ssh/id": "", 'odd") (allow default/': "" } });
  using _ = scratch.enter();
  const odd = `${scratch.home}/odd") (allow default`;
  const policy = { workspace: [scratch.project], allowWrite: [odd], denyRead: [], network: "proxy" };
  const layout = planLayout(policy, { caches: [], readable: [], firstSeen: new Map(), nested: new Map() });
  const [, profile, ...rest] = seatbeltArgs(layout, "proxy", ["/p/proxy"]);
  const lineFor = (path, start) => {
    const name = rest
      .find((arg) => arg.endsWith(`=${path}`))
      .slice(2)
      .split("=")[0];
    return profile.split("\n").findIndex((line) => line.startsWith(start) && line.includes(`"${name}"`));
  };

  expect(profile).toStartWith("(version 1)\n(deny default)");
  expect(profile).not.toContain("allow default");
  expect(profile.split("(").length).toBe(profile.split(")").length);
  const grant = lineFor(scratch.project, "(allow");
  expect(Math.min(grant, lineFor(odd, "(allow"), lineFor("/p/proxy", "(allow network-outbound"))).toBeGreaterThan(0);
  for (const name of [".git/hooks", ".git/config", ".git/commondir", ".mcp.json", ".claude"])
    expect(lineFor(scratch.path(name), "(deny file-write*")).toBeGreaterThan(grant);
  expect(lineFor(`${scratch.home}/.ssh`, "(deny file-read-data")).toBeGreaterThan(lineFor(scratch.home, "(allow"));
  expect(profile).not.toContain('(remote ip "*:*")');
  expect(seatbeltArgs(layout, "open", [])[1]).toContain('(remote ip "*:*")');
});
