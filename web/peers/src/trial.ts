// One scenario for one system, in a process of its own. It sends the outcome to its parent.
import type { Outcome } from "./figures";
import * as stages from "./libraries/stages";
import * as scenarios from "./servers/scenarios";
import { Site } from "./servers/site";
import { LIBRARIES, SERVERS } from "./systems";

async function run(scenario: string, system: string, folder: string): Promise<Outcome> {
  const [library, server] = [LIBRARIES[system], SERVERS[system]];
  const stage = Object.entries(stages).find(([name]) => name === scenario)?.[1];
  const play = Object.entries(scenarios).find(([name]) => name === scenario)?.[1];
  if (stage && library) return stage(await library(), folder);
  if (play && server) return play(new Site(await server(), folder));
  throw new Error(`There is no scenario ${scenario} for ${system}`);
}

// Exiting ends the server too.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
const [scenario = "", system = "", folder = ""] = process.argv.slice(2);
process.send?.(await run(scenario, system, folder), () => process.exit(0));
