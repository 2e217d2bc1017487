// Against a real cluster of two nodes.
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { ROOT, scratch, testWith, writeFiles } from "../support/index.js";
import { blamed, BUG, straight, until } from "../support/world.js";

process.env.PATH += ":/usr/sbin";
const onCluster = testWith("slurmctld", "slurmd", "sbatch", "munged");
const OPTIONS = [
  "--runner",
  "slurm",
  "--no-reduce",
  "--slurm-partition",
  "probes",
  "--slurm-cpus",
  "1",
  "--slurm-memory",
  "1G",
  "--slurm-time",
  "10m",
];

/** The third build waits until `release`. */
async function setUp() {
  const before =
    '[ $(wc -l <"$CRASHBISECT_REPO/../builds.log") != 3 ] || until [ -e "$CRASHBISECT_REPO/../go" ]; do sleep 0.1; done';
  const world = straight(16, { 9: BUG }, { before });
  const [script, folder] = [join(ROOT, "scripts/slurm-cluster.sh"), scratch()];
  await execa(script, ["start", folder]);
  onTestFinished(async () => void (await execa(script, ["stop", folder])));
  const env = { SLURM_CONF: join(folder, "slurm.conf") };
  const slurm = async (program, ...args) => (await execa(program, args, { env, cwd: folder })).stdout;
  return {
    ...world,
    env,
    slurm,
    release: () => writeFiles(world.home, { go: "" }),
    stalled: () => until(() => world.builds().length === 3),
    running: async () =>
      (await slurm("squeue", "--noheader", "--states=RUNNING,PENDING", "--format=%i"))
        .split("\n")
        .filter(Boolean),
  };
}

onCluster("a job that is killed midway is submitted again, and is no verdict", async () => {
  const world = await setUp();
  const running = world.run(OPTIONS, { env: world.env });
  await world.stalled();
  const id = (await world.running()).at(-1);
  expect(await world.slurm("squeue", "--noheader", `--jobs=${id}`, "--format=%P %C %m %l")).toBe(
    "probes 1 1G 10:00",
  );
  await world.slurm("scancel", id);
  const { json, stderr } = await running;
  expect([blamed({ json }), json.steps.filter(({ verdict }) => verdict === "untestable")]).toEqual([
    [world.ids[9]],
    [],
  ]);
  expect(stderr).toContain("ended without a result (CANCELLED), and is submitted again");
});

onCluster("after our own death, a resumed run adopts the job that still runs", async () => {
  const world = await setUp();
  const first = world.start(OPTIONS, { env: world.env });
  await world.stalled();
  first.kill("SIGKILL");
  await first;
  const second = world.start([...OPTIONS, "--no-verify"], { env: world.env });
  second.stderr.on("data", (text) => String(text).includes("Took over") && world.release());
  expect((await second).stdout).toContain(world.ids[9].slice(0, 12));
  expect(world.builds().length).toBe(new Set(world.builds()).size);
});

onCluster("Ctrl-C cancels our jobs and no others, and a wrong partition is refused", async () => {
  const world = await setUp();
  const other = await world.slurm("sbatch", "--parsable", "--wrap=sleep 600");
  const running = world.start([...OPTIONS, "--jobs", "3"], { env: world.env });
  await until(() => world.builds().length >= 3);
  running.kill("SIGINT");
  expect([(await running).exitCode, await world.running()]).toEqual([130, [other]]);
  expect((await world.run([...OPTIONS, "--slurm-partition", "none"], { env: world.env })).stderr).toMatch(
    /Slurm would refuse[^]*partition/,
  );
});

onCluster("a job that keeps dying stops the run", async () => {
  const world = await setUp();
  const { json } = await world.run([...OPTIONS, "--build", "scancel $SLURM_JOB_ID; sleep 600"], {
    env: world.env,
  });
  expect(json).toMatchObject({ status: "stopped", reason: expect.stringContaining("4 times in a row") });
});
