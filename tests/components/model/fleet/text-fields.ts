/** Every field of a fleet that takes text, from the schema, and a way to set each. */
import { unwrap } from "../../../../components/base/checks/normalise";

const [anyKey, keyItself] = [Symbol("a map's entry"), Symbol("a map's key")];

export function textFields(schema, path = []) {
  const { def } = unwrap(schema)._zod;
  if (def.type === "object") return Object.entries(def.shape).flatMap(([key, s]) => textFields(s, [...path, key]));
  if (def.type === "array") return textFields(def.element, [...path, 0]);
  if (def.type === "record") {
    return [{ path: [...path, keyItself], schema: def.keyType }, ...textFields(def.valueType, [...path, anyKey])];
  }
  return ["string", "union", "unknown"].includes(def.type) ? [{ path, schema }] : [];
}

function keyFor(parent, step, next) {
  if (typeof step === "symbol") return Object.keys(parent)[0] ?? "added";
  return step === 0
    ? Math.max(
        0,
        parent.findIndex((item) => item[next]),
      )
    : step;
}

/** Sets a field, in the first entry of every map on the way and the first fitting item of a list. Returns what was there. */
export function put(parent, [step, ...rest], text) {
  const key = keyFor(parent, step, rest[0]);
  if (rest.length > 0) return put((parent[key] ??= rest[0] === 0 ? [] : {}), rest, text);
  const before = parent[key];
  if (step !== keyItself) parent[key] = text;
  else if (delete parent[key]) parent[text] = before ?? {};
  return step === keyItself && before ? key : before;
}
