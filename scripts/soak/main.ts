import { parseArgs } from "node:util";
import { Random, WIRE_NAMES } from "../../test/support/index.ts";
import { MOMENTS, type Moment, World } from "./world.ts";

const KILLS_PER_WORLD = 20;
/** Turns hold the most kinds of work, snapshots among them. */
const WEIGHTED: Moment[] = [...MOMENTS, "turn", "turn", "turn", "undo"];

export interface Outcome {
  kills: Record<Moment, number>;
  faults: string[];
}

/** Kills Chanto `total` times while it works. The seed fixes the order of the work and where in it each kill falls. */
export async function soak(total: number, seed: number, keepIn?: string): Promise<Outcome> {
  if (!Number.isInteger(total) || total < 1) throw new Error("--kills takes a whole number above 0.");
  const random = new Random(seed);
  const outcome: Outcome = { kills: { start: 0, turn: 0, undo: 0, redo: 0, compact: 0 }, faults: [] };
  for (let done = 0, number = 0; done < total; number++) {
    const wire = WIRE_NAMES[number % WIRE_NAMES.length] ?? "chat";
    await using world = new World(random, wire, number % 3 !== 2);
    let moment: Moment | undefined;
    try {
      await world.open();
      for (const end = Math.min(total, done + KILLS_PER_WORLD); done < end; ) {
        moment = random.pick(WEIGHTED);
        if (!(await world.kill(moment))) continue;
        outcome.kills[moment]++;
        done++;
      }
      moment = undefined;
      await world.audit();
    } catch (error) {
      outcome.faults.push(`Kill ${++done} (${wire}, ${moment ?? "audit"}): ${(error as Error).message}`);
      if (keepIn) await Bun.$`mkdir -p ${keepIn} && cp -a ${world.app.root} ${keepIn}/${done}`.nothrow().quiet();
    }
  }
  return outcome;
}

if (import.meta.main) {
  const { values } = parseArgs({
    options: {
      kills: { type: "string", default: "1000" },
      seed: { type: "string", default: "1" },
      keep: { type: "string" },
    },
  });
  const { kills, faults } = await soak(Number(values.kills), Number(values.seed), values.keep);
  console.table(kills);
  console.log([...faults, `${faults.length} faults in ${values.kills} kills, with seed ${values.seed}.`].join("\n"));
  process.exit(faults.length > 0 ? 1 : 0);
}
