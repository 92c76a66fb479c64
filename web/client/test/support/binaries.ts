import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

export function binary(name: "artel" | "artel-sim"): string {
  const variable = name === "artel" ? "ARTEL_BIN" : "ARTEL_SIM";
  const path =
    process.env[variable] ?? fileURLToPath(new URL(`../../../../target/debug/${name}`, import.meta.url));
  if (!existsSync(path))
    throw new Error(`${path} is missing: run \`cargo build -p ${name}\` or set ${variable}`);
  return path;
}
