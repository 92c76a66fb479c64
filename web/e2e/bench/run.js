// Node 20 cannot run TypeScript, so Vite loads the benchmark.
import { join } from "node:path";
import { runnerImport } from "vite";

process.env.ARTEL_BIN ??= join(import.meta.dirname, "../../../target/release/artel");
await runnerImport(join(import.meta.dirname, "main.ts"));
