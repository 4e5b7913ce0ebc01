/**
 * Says which changes come from a class. State does not record classes, so a plan goes by where each new value is
 * written. A diff also has the old files, and so sees what a class has stopped saying.
 */
import { isDeepStrictEqual } from "node:util";
import type { Path } from "../../components/base/checks/problems";
import { dig, isData } from "../../components/base/values/data";
import type { Fleet, FleetTenant } from "../../components/model/fleet/load";
import { idOf } from "../../components/model/fleet/part";
import { textOf } from "../../components/model/fleet/section";
import { commonCauses, movedAlias } from "./common-causes";
import type { Changes, CommonCauses, FieldChange, PoolChange, TenantChange } from "./model";

type Entry = FleetTenant["section"];

const imageKeys = ["osImage", "image"];

/** Where a field that a plan names can be written. The first that is written wins. */
function pathsOf(field: string, pool: string | undefined): Path[] {
  // Patches add up, so each level has a field of its own.
  if (field === "tenant.talos.patches") return [["talos", "patches"]];
  if (field === "talos.patches" && pool) return [["nodeGroups", pool, "talos", "patches"]];
  const login = /^registryCredentials\.(.*)/.exec(field)?.[1];
  if (login) return [["registryCredentials", login]];
  const mirror = /^registries\.mirrors\.(.*)/.exec(field)?.[1];
  const path = mirror ? ["talos", "registryMirrors", mirror] : field.split(".");
  if (!pool) return [path];
  const inImage = /^talos\.(version|schematicID)$/.test(field)
    ? imageKeys.flatMap((key) => ["builtin", "factory"].map((source) => [key, source, path[1]!]))
    : [];
  const inPool = field === "osImage" ? imageKeys.map((key) => [key]) : [...inImage, path];
  return [...inPool.map((within) => ["nodeGroups", pool, ...within]), path];
}

/** The words by which a written value shows in a pool's record of its inputs. */
function wordsOf(value: unknown, key?: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => wordsOf(item));
  const own = key === "builtin" ? ["clone of "] : key === "factory" ? ["://"] : [];
  if (isData(value)) return [...own, ...Object.entries(value).flatMap(([inner, item]) => wordsOf(item, inner))];
  return [...own, key === "revision" ? `-r${textOf(value)}` : textOf(value)];
}

/** These can also change with the platform or the catalog, while what is written for them stays as it was. */
const isDerived = /^(version|osImage|talos\.(version|schematicID|installerRepository)|registries\.mirrors\..*)$/;

const explains = (written: unknown, { field, from = "", to = "" }: FieldChange) =>
  !isDerived.test(field) || wordsOf(written).some((word) => to.includes(word) && !from.includes(word));

/** The paths of the values that differ between two entries. A list counts as one value. */
function editedPaths(old: unknown, next: unknown, path: Path = []): Path[] {
  if (!isData(old) || !isData(next)) return isDeepStrictEqual(old, next) ? [] : [path];
  return Object.keys({ ...old, ...next }).flatMap((key) => editedPaths(dig(old, key), dig(next, key), [...path, key]));
}

/** One tenant's entry with its classes merged in, and for a diff the entry as it was. */
class Sources {
  constructor(
    private readonly classes: Fleet["classes"],
    private readonly next: Entry,
    private readonly old?: Entry,
  ) {}

  /** The class that writes the value at a path, or that has stopped writing it. */
  private classAt(path: Path): string | undefined {
    if (dig(this.next.value, ...path) !== undefined) return this.next.origin(path).inherited?.class;
    const name = this.old?.origin(path).inherited?.class;
    // Otherwise it is the tenant that has left the class, or has dropped or overridden the value.
    const hasStopped =
      name && this.next.classes.includes(name) && dig(this.classes.get(name)?.value, ...path) === undefined;
    return hasStopped ? name : undefined;
  }

  private classOf(change: FieldChange, pool?: string): string | undefined {
    const { old, next } = this;
    const paths = pathsOf(change.field, pool);
    const path = paths.find((each) => (dig(next.value, ...each) ?? dig(old?.value, ...each)) !== undefined);
    if (!path || movedAlias(change)) return undefined;
    const written = dig(next.value, ...path);
    const isCause = old ? !isDeepStrictEqual(dig(old.value, ...path), written) : explains(written, change);
    return isCause ? this.classAt(path) : undefined;
  }

  private fields(changes: readonly FieldChange[], pool?: string): FieldChange[] {
    return changes.map((change) => {
      const name = this.classOf(change, pool);
      return name ? { ...change, class: name } : change;
    });
  }

  private pool(change: PoolChange): PoolChange {
    const { pool, action, causes, settings } = change;
    const name = action === "created" || action === "deleted" ? this.classAt(["nodeGroups", pool]) : undefined;
    return {
      ...change,
      ...(name && { class: name }),
      causes: this.fields(causes, pool),
      settings: this.fields(settings, pool),
    };
  }

  /** @param sameSurroundings Whether the platform and the catalog are known to be as they were. */
  tenant(change: TenantChange, sameSurroundings: boolean): TenantChange {
    const settings = this.fields(change.settings);
    const pools = change.pools.map((pool) => this.pool(pool));
    const named = [...settings, ...pools.flatMap((pool) => pool.settings)];
    const isInPlace =
      named.length + change.objects.length + change.secrets.length > 0 || pools.some(({ objects }) => objects[0]);
    const sources =
      isInPlace && sameSurroundings
        ? editedPaths(this.old?.value, this.next.value).map((path) => this.classAt(path))
        : named.map((field) => field.class);
    const classes = sources.every((name) => name !== undefined) ? [...new Set(sources)].sort() : [];
    return { ...change, ...(classes.length > 0 && { classes }), settings, pools };
  }
}

/**
 * @param fleet The fleet that the changes lead to. A program that uses the components directly has none.
 * @param before The fleet that they start from, if its files are at hand.
 */
export function withClasses(changes: Changes, fleet: Fleet | undefined, before?: Fleet): CommonCauses & Changes {
  const entriesOf = (of?: Fleet) => new Map(of?.tenants.map((entry) => [idOf(entry), entry.section]));
  const [old, next] = [entriesOf(before), entriesOf(fleet)];
  const [was, is] = [before, fleet].map((side) => side && [side.platform, side.catalog]);
  const sameSurroundings = was !== undefined && isDeepStrictEqual(was, is);
  const tenants = changes.tenants.map((change) => {
    const entry = next.get(change.tenant);
    if (change.action !== "changed" || !entry?.classes[0]) return change;
    return new Sources(fleet!.classes, entry, old.get(change.tenant)).tenant(change, sameSurroundings);
  });
  return { ...commonCauses({ tenants }), ...changes, tenants };
}
