/** A binary heap of numbers. */
export class MinHeap {
  readonly #keys: number[] = [];

  push(key: number): void {
    const keys = this.#keys;
    let index = keys.length;

    while (index > 0) {
      const parent = (index - 1) >> 1;
      const parentKey = keys[parent] ?? 0;

      if (parentKey <= key) {
        break;
      }

      keys[index] = parentKey;
      index = parent;
    }

    keys[index] = key;
  }

  pop(): number | undefined {
    const keys = this.#keys;
    const smallest = keys[0];
    const last = keys.pop();

    if (last !== undefined && keys.length > 0) {
      this.#sinkFromTop(last);
    }

    return smallest;
  }

  #sinkFromTop(key: number): void {
    const keys = this.#keys;
    let index = 0;

    for (let left = 1; left < keys.length; left = 2 * index + 1) {
      const isRightSmaller = left + 1 < keys.length && (keys[left + 1] ?? 0) < (keys[left] ?? 0);
      const child = isRightSmaller ? left + 1 : left;
      const childKey = keys[child] ?? 0;

      if (childKey >= key) {
        break;
      }

      keys[index] = childKey;
      index = child;
    }

    keys[index] = key;
  }
}
