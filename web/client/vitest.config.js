// The time limits only end a test that hangs: none is judged by how long it takes.
export default {
  test: {
    testTimeout: 120_000,
    hookTimeout: 60_000,
    maxWorkers: 3,
    expect: { poll: { timeout: 60_000, interval: 20 } },
  },
};
