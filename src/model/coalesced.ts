/** Callers share one run of `work`, as long as it starts after they asked: none gets an answer older than its question. */
export function coalesced<T>(work: () => Promise<T>): () => Promise<T> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | undefined;
  return () => {
    if (!next) {
      next = running.then(() => {
        next = undefined;
        return work();
      });
      running = next.catch(() => {});
    }
    return next;
  };
}
