/**
 * For cases that each go on from the state that the one before leaves. Every step is a memoised fixture that first asks
 * for the steps above it, so a case gives the same result alone, under `--grep`, and in any order.
 *
 * @param tidy Runs after each case's step, whether or not it failed.
 */
export function sequence(tidy = () => undefined) {
  let reachLast = async () => undefined;
  /** Calls a step with the `this` of the case that is running. */
  let inCase;

  function append(work) {
    const reachPrevious = reachLast;
    let reached;
    return (reachLast = () => (reached ??= reachPrevious().then(work)));
  }

  /** A case. Its failure is reported under its own title, and the later steps are still tried. */
  function step(title, body) {
    const reach = append(async () => {
      try {
        await inCase(body);
      } catch (error) {
        return { error };
      } finally {
        await tidy();
      }
    });
    it(title, async function () {
      inCase = (work) => work.call(this);
      const failure = await reach();
      if (failure) throw failure.error;
    });
  }

  /** A step that is no case. If it fails, so does every later one. */
  const prepare = (work) => void append(work);

  return { step, prepare };
}
