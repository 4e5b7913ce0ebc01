/**
 * Turns off work of Pulumi's SDK that the fleet program and the packs have no use for. Each of these affects the whole
 * process, so no component calls them. This module must not import the SDK.
 */
import Module from "node:module";

const serialiser = /[\\/]@pulumi[\\/]pulumi[\\/]runtime[\\/]closure[\\/]/;
const deferred = new Set(["../../typescript-shim", "@npmcli/arborist"]);

/**
 * The SDK loads TypeScript and much of npm in order to serialise functions, which takes longer than all the rest of it.
 * Called before the SDK is imported, this puts that off until a function is serialised.
 */
export function deferSerialiser(): void {
  const load = Reflect.get(Module.prototype, "require");
  Module.prototype.require = function (this: Module, id: string): unknown {
    if (!deferred.has(id) || !serialiser.test(this.filename)) return load.call(this, id);
    return new Proxy(
      {},
      { get: (_, key): unknown => key === "__esModule" || Reflect.get(load.call(this, id) as object, key) },
    );
  };
}
