// One file with no imports but `ws` in Node, so that a browser can load it without a bundler.
const main = {
  input: "src/index.ts",
  external: ["ws"],
  output: {
    file: "dist/index.js",
    sourcemap: true,
    minify: { mangle: { keepNames: { class: true, function: false } } },
    comments: false,
    postBanner:
      "/*! @artel/client (MIT OR Apache-2.0). Includes @bufbuild/protobuf (Apache-2.0 AND BSD-3-Clause), @msgpack/msgpack (ISC), fzstd (MIT) and idb (ISC). */",
  },
};

// Node prints the whole line at which an uncaught error was made, so it gets lines that can be read.
const node = { ...main, output: { ...main.output, file: "dist/node.js", minify: false, sourcemap: false } };

// A file of its own, so that those who only edit do not download it.
const api = {
  input: "src/api/index.ts",
  output: {
    ...main.output,
    file: "dist/api/index.js",
    minify: false,
    postBanner: "/*! @artel/client (MIT OR Apache-2.0). Includes eventsource-parser (MIT). */",
  },
};

// It imports the package by name, so that an application has one copy of the SDK.
const react = {
  input: "src/react.ts",
  external: ["react"],
  plugins: [
    {
      name: "own-name",
      resolveId: (id) => (id === "./index.js" ? { id: "@artel/client", external: true } : null),
    },
  ],
  output: { file: "dist/react.js" },
};

export default [main, node, api, react];
