/** Returns a trigger for `work`. Triggers that come while it runs cause one more run, so results stay in order. */
export function coalesce(work: () => Promise<void>): () => void {
  let [running, wanted] = [false, false];
  async function drain() {
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
      }
    } finally {
      running = false;
    }
  }
  return () => {
    wanted = true;
    if (!running) {
      void drain();
    }
  };
}
