/** Values that lapse, of which only the newest `capacity` are kept. Times are milliseconds since the epoch. */
export class ExpiringCache<Value> {
  readonly #entries: Map<string, { readonly value: Value; readonly expires: number }> = new Map();
  readonly #capacity: number;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get(key: string, now: number): Value | undefined {
    const entry = this.#entries.get(key);
    return entry && now < entry.expires ? entry.value : undefined;
  }

  set(key: string, value: Value, expires: number): void {
    this.#entries.delete(key);
    this.#entries.set(key, { value, expires });
    const [oldest] = this.#entries.keys();
    if (oldest !== undefined && this.#entries.size > this.#capacity) this.#entries.delete(oldest);
  }
}
