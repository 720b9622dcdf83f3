import pLimit from 'p-limit';

/** Works through items in order, a few at a time. After a failure nothing new starts, and what has started ends first. */
export async function runJobs<Item, Result>(
  items: readonly Item[],
  jobs: number,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const limit = pLimit(jobs);
  const failure = new AbortController();

  const tasks = items.map((item) =>
    limit(async () => {
      failure.signal.throwIfAborted();

      try {
        return await work(item);
      } catch (error) {
        failure.abort(error);
        throw error;
      }
    }),
  );

  await Promise.allSettled(tasks);

  return Promise.all(tasks);
}
