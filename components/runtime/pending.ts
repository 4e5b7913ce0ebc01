/**
 * A value that is at hand, or that comes once the Outputs among a component's arguments are known. Unlike a promise, it
 * runs all that waits for it in one go and in order, so a tenant is declared just as it would be from plain arguments.
 */
export class Pending<T> {
  private readonly waiting: (() => void)[] = [];
  private known?: { readonly value: T };

  static of<T>(value: T): Pending<T> {
    const pending = new Pending<T>();
    pending.give(value);
    return pending;
  }

  /** Undefined until it has come. */
  get now(): T | undefined {
    return this.known?.value;
  }

  give(value: T): void {
    this.known = { value };
    for (const use of this.waiting.splice(0)) use();
  }

  map<Next>(next: (value: T) => Next): Pending<Next> {
    if (this.known) return Pending.of(next(this.known.value));
    const result = new Pending<Next>();
    this.waiting.push(() => result.give(next(this.now!)));
    return result;
  }

  promise(): Promise<T> {
    return new Promise((resolve) => this.map(resolve));
  }
}
