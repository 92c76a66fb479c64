import manifest from "./package.json" with { type: "json" };

// The peers run as they are published. Artel's SDK is bundled from its source, as it is for its package.
export default {
  input: ["src/main.ts", "src/trial.ts", "src/serve.ts"],
  platform: "node",
  external: (id) => Object.keys(manifest.dependencies).some((name) => `${id}/`.startsWith(`${name}/`)),
  output: { dir: "dist", cleanDir: true },
};
