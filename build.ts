// `bun run build` runs this file. With a script of that name in package.json, npm cannot install Chanto globally from
// a git URL: it links the install to its temporary clone, and then removes the clone.
import { build, RELEASE } from "./scripts/build.ts";

build(RELEASE);
