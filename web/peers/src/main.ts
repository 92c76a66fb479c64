// Runs every scenario for every system in turn, and compares Artel with the best peer.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { compare, type Outcome, rounded, type Trial } from "./figures";
import { chart, table } from "./report";
import { LIBRARIES, SERVERS } from "./systems";

const LONGEST_TRIAL_MS = 300_000;

const { values: options } = parseArgs({
  options: {
    json: { type: "boolean", default: false },
    only: { type: "string", default: "" },
    /** For the data folders and the chart. The system's temporary folder may be in memory, where a sync is free. */
    output: { type: "string", default: "." },
  },
});

async function attempt(scenario: string, system: string, folder: string): Promise<Outcome | undefined> {
  const child = fork(join(import.meta.dirname, "trial.js"), [scenario, system, folder], {
    execArgv: [...process.execArgv, "--expose-gc", "--max-old-space-size=8192", "--no-warnings"],
    serialization: "advanced",
    stdio: ["ignore", 2, 2, "ipc"],
    timeout: LONGEST_TRIAL_MS,
  });
  let outcome: Outcome | undefined;
  child.on("message", (message: Outcome) => {
    outcome = message;
  });
  await once(child, "close");
  const numbers = Object.entries({ ...outcome?.figures, ...outcome?.details });
  const text = numbers.map(([name, value]) => `${name} ${rounded(value)}`).join(", ") || "FAILED";
  console.error(`${scenario} ${system}: ${text}${outcome?.saturated ? " (saturated)" : ""}`);
  return outcome;
}

/** The scenarios of one run share a folder. */
const runs = [
  ...["many", "review", "idle", "cold"].flatMap((scenario) =>
    Object.keys(SERVERS)
      // That setting only changes how it broadcasts.
      .filter((system) => !system.endsWith("50 ms") || ["many", "review"].includes(scenario))
      .map((system) => ({ scenarios: [scenario], system })),
  ),
  ...Object.keys(LIBRARIES).map((system) => ({ scenarios: ["store", "apply"], system })),
];

const trials: Trial[] = [];
for (const { scenarios, system } of runs) {
  if (!scenarios.some((scenario) => new RegExp(options.only).test(`${scenario} ${system}`))) continue;
  const folder = mkdtempSync(join(options.output, "data-"));
  for (const scenario of scenarios) {
    const outcome = await attempt(scenario, system, folder);
    if (outcome) trials.push({ system, ...outcome });
    else process.exitCode = 1;
  }
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

const rows = compare(trials);
writeFileSync(join(options.output, "peers.svg"), chart(rows));
console.log(options.json ? JSON.stringify(Object.fromEntries(rows)) : table(rows));
if (options.json) console.error(table(rows));
