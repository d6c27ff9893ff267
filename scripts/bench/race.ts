import type { Racer } from "./lane.ts";
import type { Result } from "./report.ts";
import { median, type Sample, type Workload } from "./workload.ts";

/** Runs the agents in turn, round after round, so that a busy spell on the machine slows them alike. */
export async function race(workload: Workload, agents: Racer[], runs: number): Promise<Map<string, Result>> {
  await using owned = new AsyncDisposableStack();
  const standing = new Map(agents.map((agent) => [agent, { samples: [] as Sample[] }]));
  const samplers = new Map<Racer, () => Promise<Sample>>();

  for (let round = 0; round < runs; round++) {
    for (const [agent, { samples }] of standing) {
      try {
        const sample = samplers.get(agent) ?? (await workload.prepare(agent, owned));
        samplers.set(agent, sample);
        samples.push(await sample());
      } catch (error) {
        console.error(`${agent.name} failed: ${error instanceof Error ? error.message : error}`);
        standing.delete(agent);
        process.exitCode = 1;
      }
    }
  }

  const figuresFor = (row: string): Result["figures"] =>
    new Map(
      [...standing]
        .map(([{ name }, { samples }]) => [name, median(samples.flatMap((sample) => sample[row] ?? []))] as const)
        .filter(([, figure]) => !Number.isNaN(figure)),
    );
  return new Map(Object.entries(workload.rows).map(([name, row]) => [name, { ...row, figures: figuresFor(name) }]));
}
