import { describe, expect, test } from "bun:test";
import { fixedFolders, windowsEnvironment } from "../../src/platform/windows/environment.ts";
import { findGitBash, gitBashEnvironment } from "../../src/platform/windows/git-bash.ts";
import * as paths from "../../src/platform/windows/paths.ts";

// Slashes stand for backslashes, which would all have to be doubled.
const win = (path: string) => path.replaceAll("/", "\\");

describe("paths on Windows", () => {
  test.each([
    ["src/a.ts", win("C:/work/src/a.ts")],
    [win("../other"), win("C:/other")],
    ["/d/data/x", win("D:/data/x")],
    ["/d", win("D:/")],
    ["D:/data", win("D:/data")],
    [win("//?/C:/work/x"), win("C:/work/x")],
    ["/tmp/x", win("C:/Temp/x")],
    ["/tmpfile", undefined],
    ["/etc/passwd", undefined],
    [win("/work/x"), undefined],
    ["C:x", undefined],
    ["sub/C:/x", undefined],
    ["../work./x", undefined],
    ["//host/share/x", undefined],
    [win("//?/UNC/host/share/x"), undefined],
    [win("//./PhysicalDrive0"), undefined],
  ])("in a command, %s names %s", (word, path) => {
    expect(paths.shellPath(win("C:/work"), word, win("C:/Temp"))).toBe(path);
  });

  test("only the machine that the project is on may be looked at", () => {
    const project = win("//nas/share/work");
    expect(paths.isRemote(win("//NAS/other/x"), project)).toBe(false);
    expect(paths.isRemote(win("C:/x"), project)).toBe(false);
    expect(paths.isRemote(win("//nas2/share/x"), project)).toBe(true);
    expect(paths.isRemote(win("//nas/share/x"), win("C:/work"))).toBe(true);
    expect(paths.shellPath(project, "a", "")).toBe(win("//nas/share/work/a"));
  });

  test.each([
    ["C:/work/.env.", "C:/work/.env"],
    ["C:/work/.git. ./config", "C:/work/.git/config"],
    ["C:/work/.env::$DATA", "C:/work/.env"],
    ["C:/work/.git::$INDEX_ALLOCATION/hooks", "C:/work/.git/hooks"],
  ])("%s is another name for %s", (odd, plain) => {
    expect(paths.withPlainNames(win(odd))).toBe(win(plain));
    expect(paths.hasPlainNames(win(odd))).toBe(false);
    expect(paths.hasPlainNames(win(plain))).toBe(true);
  });

  test("a device's name is no file's", () => {
    expect(["C:/work/con.txt", "C:/CONIN$"].map(win).filter(paths.hasPlainNames)).toEqual([]);
    expect(["C:/work/NUL", "C:/work/com1", "C:/work/null", "C:/"].map(win).map(paths.hasPlainNames)).toEqual([
      false,
      false,
      true,
      true,
    ]);
  });

  test.each([
    [win("C:/Users/me/**"), "//c/Users/me/**"],
    [win("D:/app/[id]"), "//d/app/[id]"],
    ["C:/", "//c"],
    [win("//nas/share/*.pem"), "//UNC/nas/share/*.pem"],
    [win("./secrets/**"), "./secrets/**"],
    [win("~/.ssh"), "~/.ssh"],
    ["/app/\\[id\\]", "/app/\\[id\\]"],
    ["//c/**/.env", "//c/**/.env"],
  ])("the rule %s means %s", (written, meant) => {
    expect(paths.portableRule(written)).toBe(meant);
  });

  test("a path comes back from the form that rules use", () => {
    for (const path of ["C:/", "C:/a b/é.txt", "Z:/c"].map(win))
      expect(paths.fromPortable(paths.toPortable(path))).toBe(path);
    expect(paths.fromPortable("/")).toBeUndefined();
  });

  test("letter case is folded, but not into another letter", () => {
    expect(paths.folded("C:/Work")).toBe(paths.folded(win("c:/WORK")));
    expect(paths.folded("wor\u212a")).not.toBe(paths.folded("work"));
  });
});

describe("finding Git Bash", () => {
  const installed = (top: string) =>
    ["cmd/git.exe", "bin/bash.exe", "mingw64/bin/git.exe", "usr/bin/bash.exe", "usr/bin/msys-2.0.dll"].map((file) =>
      win(`${top}/${file}`),
    );
  const disk = new Set([
    ...installed("D:/Tools/Git"),
    ...installed("C:/Programs/Git"),
    win("C:/Windows/System32/bash.exe"),
  ]);
  const find = (env) => findGitBash(env, (path) => disk.has(path));
  const BASH = win("D:/Tools/Git/usr/bin/bash.exe");

  test.each(["cmd", "bin", "mingw64/bin", "usr/bin/"])("takes the one whose %s is on the PATH, not WSL's", (folder) => {
    expect(find({ PATH: win(`C:/Windows/System32;"D:/Tools/Git/${folder}"`), ProgramFiles: win("C:/Programs") })).toBe(
      BASH,
    );
  });

  test("falls back to where the installer puts it", () => {
    expect(find({ ProgramFiles: win("C:/Programs") })).toBe(win("C:/Programs/Git/usr/bin/bash.exe"));
  });

  test.each(["CHANTO_SHELL", "CLAUDE_CODE_GIT_BASH_PATH"])("%s comes first", (name) => {
    for (const path of [win("D:/Tools/Git/bin/bash.exe"), "/d/Tools/Git/usr/bin/bash"])
      expect(find({ [name]: path, PATH: win("C:/Programs/Git/cmd") })).toBe(BASH);
    for (const path of ["C:/Windows/System32/bash.exe", "D:/Tools/Git/bin/pwsh.exe", "bash"])
      expect(() => find({ [name]: path, PATH: win("C:/Programs/Git/cmd") })).toThrow(name);
  });

  test("says so when there is only WSL's", () => {
    expect(() => find({ PATH: win("C:/Windows/System32") })).toThrow("need Git Bash");
  });

  test("its tools come before the system's, and the current folder is not searched", () => {
    expect(gitBashEnvironment(BASH, { Path: win(".;;bin;C:/Windows") }).PATH).toBe(
      win("D:/Tools/Git/mingw64/bin;D:/Tools/Git/usr/bin;C:/Windows"),
    );
    expect(fixedFolders(win("C:bin;/bin;//nas/bin"))).toEqual([win("//nas/bin")]);
  });
});

test("of two variables that differ only in case, Windows is given the later", () => {
  expect(windowsEnvironment({ Path: "old", Temp: "old", PATH: "new", TEMP: "new" })).toEqual({
    NoDefaultCurrentDirectoryInExePath: "1",
    PATH: "new",
    TEMP: "new",
  });
});
