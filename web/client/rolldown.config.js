// One file with no imports but `ws` in Node, so that a browser can load it without a bundler.
export default {
  input: "src/index.ts",
  external: ["ws"],
  output: {
    file: "dist/index.js",
    comments: false,
    postBanner:
      "/*! @artel/client (MIT OR Apache-2.0). Includes @bufbuild/protobuf (Apache-2.0 AND BSD-3-Clause), @msgpack/msgpack (ISC), fzstd (MIT) and idb (ISC). */",
  },
};
