// Loaded into the gateway under test. Answers each message with the megabytes that survive a collection.
process.on('message', () => {
  // Dead buffers are freed in the background after a collection, and count as live until the next one has waited for that.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  process.send({ live: (heapUsed + external) / 2 ** 20, resident: rss / 2 ** 20 });
});
process.channel?.unref();
