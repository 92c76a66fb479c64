// On a folder, with its default of a checkpoint every 10 s.
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import * as decoding from "lib0/decoding";
import { build } from "../libraries/yjs";
import { times } from "../workload";
import type { Adapter } from "./adapter";
import * as wire from "./y-wire";

const PROGRAM = process.env.Y_SWEET ?? "y-sweet";
const SYNC_STATUS = 102;

export const adapter: Adapter<Uint8Array> = {
  async seed({ folder }, count, pages) {
    const [first = "", ...others] = times(count, (index) => `file${index}`);
    execFileSync(PROGRAM, ["convert-from-update", folder, first], { input: build(pages) });
    for (const file of others) cpSync(join(folder, first), join(folder, file), { recursive: true });
    return [first, ...others];
  },
  command: ({ folder, port }) => ({
    program: PROGRAM,
    flags: ["serve", folder, "--host", "127.0.0.1", "--port", `${port}`, "--prod"],
    env: { RUST_LOG: "error" },
  }),
  prepare: wire.prepare,
  protocol: async (_, file, client) => ({
    path: `/d/${file}/ws/${file}`,
    hello: [wire.encode(...wire.ASK_FOR_ALL)],
    // Its client follows each update with a status, and takes the echo for an acknowledgement.
    edit: (update, index) => [
      wire.encode(...wire.update(update)),
      wire.encode(SYNC_STATUS, wire.encode(index + 1)),
    ],
    cursor: (point, index) => wire.encode(...wire.cursor(client, point, index)),
    receive(data, listener) {
      if (data[0] === wire.SYNC) wire.receiveSync(decoding.createDecoder(data.subarray(1)), listener);
      if (data[0] === SYNC_STATUS) listener.acknowledged();
    },
  }),
};
