export default { files: ['test/**/*.test.js', '!test/e2e/**'], timeout: '3m', workerThreads: false };
