// Shows the time on a file's first page, for TICKS seconds. Everyone who has the file open sees it change.
import { setTimeout as sleep } from "node:timers/promises";
import { openFile } from "@artel/client";

const { ARTEL_SERVER: server, ARTEL_KEY: key, ARTEL_FILE = "", TICKS = "60" } = process.env;
const file = await openFile({ server, key, file: ARTEL_FILE });

let clock = "";
file.edit((tx) => {
  const fills = [{ type: "solid", color: "#000000" }];
  const props = { type: "text", name: "Clock", x: 40, y: 40, width: 240, height: 40, fills };
  clock = tx.create({ parent: file.pages[0].id, props });
});
for (let tick = 0; tick < Number(TICKS); tick++) {
  file.edit((tx) => tx.set(clock, { text: new Date().toLocaleTimeString("en-GB") }));
  await sleep(1000);
}
await file.saved();
await file.close();
