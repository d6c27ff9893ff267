import { Failure } from "../../src/protocol/problem.ts";
import { Random } from "../../test/support/random.ts";
import { mutateText, stretcher } from "./mutations.ts";
import type { Row } from "./row.ts";

export interface Finding {
  seed: number;
  input: string;
  fault: string;
}

const LENGTHS = [30, 300, 3000, 30_000];
/** Ten times the input costs ten times as much if all is well, and a hundred times if the work is quadratic. */
const WORST_RATIO = 40;
const NOTICEABLE_MS = 60;
const LONGEST_MS = 1000;

/** What went wrong, if anything did. */
async function faultOn(row: Row, input: string, seed: number): Promise<string | undefined> {
  try {
    await row.check(input, new Random(seed));
    return undefined;
  } catch (error) {
    if ([Failure, ...(row.refusals ?? [])].some((kind) => error instanceof kind)) return undefined;
    return String(error).replace(/\s+/g, " ").slice(0, 200);
  }
}

/** Deletes ever smaller pieces, for as long as the fault stays. */
async function shrunk(row: Row, { seed, input, fault }: Finding): Promise<Finding> {
  for (let size = input.length >> 1; size >= 1; size >>= 1) {
    for (let at = 0; at < input.length; ) {
      const shorter = input.slice(0, at) + input.slice(at + size);
      if ((await faultOn(row, shorter, seed)) === fault) input = shorter;
      else at += size;
    }
  }
  return { seed, input, fault };
}

/** Looks for a crash or a broken invariant in a seed that was changed a few times. */
export async function findFault(row: Row, seed: number): Promise<Finding | undefined> {
  const random = new Random(seed);
  let input = random.pick(row.seeds);
  for (let left = random.int(1, 4); left > 0; left--) input = (row.mutate ?? mutateText)(input, random, row.seeds);
  const fault = await faultOn(row, input, seed);
  return fault === undefined ? undefined : shrunk(row, { seed, input, fault });
}

/** Looks for cost that grows faster than the input, and for a crash that only a long or deep input brings. */
export async function findGrowth(row: Row, seed: number): Promise<Finding | undefined> {
  const random = new Random(seed);
  const stretch = stretcher(random.pick(row.seeds), random);
  const cost = async (length: number): Promise<{ ms: number; fault?: string }> => {
    const [input, start] = [stretch(length), process.threadCpuUsage()];
    const fault = await faultOn(row, input, seed);
    const { user, system } = process.threadCpuUsage(start);
    return { ms: (user + system) / 1000, fault };
  };
  const least = async (length: number): Promise<number> => Math.min((await cost(length)).ms, (await cost(length)).ms);
  for (const length of LENGTHS) {
    const { ms, fault } = await cost(length);
    if (fault) return { seed, input: stretch(20), fault: `at ${length} characters, ${fault}` };
    // A parser may have a limit that ends the growth, so only the longest input decides, unless it would take too long.
    if (ms < (length === LENGTHS.at(-1) ? NOTICEABLE_MS : LONGEST_MS)) continue;
    const judged = row.cuts ? length * 10 : length;
    const [small, large] = [await least(judged / 10), await least(judged)];
    if (large < NOTICEABLE_MS || large < small * WORST_RATIO) continue;
    const times = `${large.toFixed(0)} ms at ${judged} characters, ${small.toFixed(1)} ms at a tenth`;
    return { seed, input: stretch(20), fault: `grows too fast: ${times}` };
  }
  return undefined;
}
