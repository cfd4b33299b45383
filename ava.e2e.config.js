// One file at a time: each starts a control plane of its own.
export default { files: ['test/e2e/**/*.test.js'], timeout: '5m', workerThreads: false, concurrency: 1, serial: true };
