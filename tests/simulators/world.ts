import { deepMerge } from "../../components/base/values/data";
import { Faults } from "../../sandbox/faults";

/** What a simulator sees, over a list of objects and with no API server. */
export function worldOf(objects, rest = {}) {
  const all = JSON.parse(JSON.stringify(objects));
  const list = (kind) => all.filter((object) => object.kind === kind);
  const get = (kind, namespace, name) =>
    list(kind).find(({ metadata }) => metadata.namespace === namespace && metadata.name === name);
  const find = ({ kind, metadata }) => get(kind, metadata.namespace, metadata.name);
  const patch = async (object, change) =>
    Object.assign(find(object), deepMerge(find(object), JSON.parse(JSON.stringify(change))));
  const ensure = async (object) => {
    if (!find(object)) all.push({ kind: object.kind, metadata: object.metadata });
    return patch(object, object);
  };
  const client = { call: async () => ({}), replace: ensure, create: ensure, patch };
  const store = {
    client,
    list,
    get,
    patch,
    ensure,
    create: ensure,
    replace: ensure,
    setStatus: (object, status) => patch(object, { status }),
  };
  const world = { store, faults: new Faults(() => undefined), versions: new Map(), ...rest };
  return {
    ...world,
    /** The first of its kind whose name ends so. */
    one: (kind, ending = "") => list(kind).find(({ metadata }) => metadata.name.endsWith(ending)),
    async run(...simulators) {
      for (const simulator of simulators)
        for (const object of list(simulator.kind)) await simulator.reconcile(structuredClone(object), this);
    },
  };
}

/** The message of a condition that does not hold. */
export const failure = (object, type) =>
  object.status?.conditions.find((it) => it.type === type && it.status === "False")?.message;
