/** The order of the rings, and how fast each goes. */
import { nearest } from "../../components/base/checks/nearest";
import { show } from "../../components/base/checks/problems";
import { seconds } from "../../components/base/values/duration";
import type { Member } from "../../components/model/rollout/member";
import type { Ring } from "../../components/model/rollout/schema";
import { byName, groupBy } from "../common/lists";
import { CannotRun } from "../common/outcome";
import { defaultMaxReplaced } from "../plan/limits";

const canary = "canary";

export const rolloutDefaults = { maxInFlight: defaultMaxReplaced, maxTenants: 10, soak: "10m", patience: "20m" };

export interface Pace {
  /** The most VMs that are being replaced at one time. @default the ring's, or else 20 */
  readonly maxInFlight: number;
  /** The most tenants in a wave. @default the ring's, or else 10 */
  readonly maxTenants: number;
  /** How many seconds a finished wave must stay healthy. @default the ring's, or else 600 */
  readonly soak: number;
}

export interface Rings {
  /** `undefined` stands for the tenants that name none. */
  readonly order: readonly (string | undefined)[];
  /** The ring that should try a change first. */
  readonly first: string;
  readonly paceOf: (ring: string | undefined) => Pace;
}

/** In code each tenant has a platform of its own, and the first to declare a ring counts. */
export function declaredRings(members: readonly Member[]): Ring[] {
  const all = members.flatMap(({ rings = [] }) => rings);
  return [...groupBy(all, ({ name }) => name).values()].map(([first]) => first);
}

export function requireRing(rings: readonly (string | undefined)[], ring: string, option: string): void {
  const named = rings.filter((known) => known !== undefined);
  if (named.includes(ring)) return;
  const remedy = named.length > 0 ? `The nearest is ${nearest(ring, named)}.` : "Give tenants a `ring` in the files.";
  throw new CannotRun(`${option}: no tenant is in the ring ${show(ring)}. ${remedy}`);
}

/** The declared rings. With none: the canary, those that are listed, and the others by name. Tenants with no ring go last. */
export function ringsOf(members: readonly Member[], given: Partial<Pace> & { rings?: readonly string[] }): Rings {
  const declared = declaredRings(members);
  const { rings: listed = [] } = given;
  if (declared.length > 0 && listed.length > 0)
    throw new CannotRun("--rings: platform.rings declares the order. Change it there, and leave this option out.");
  const named = [...new Set(members.flatMap(({ ring }) => ring ?? []))].sort(byName);
  for (const ring of listed) requireRing(named, ring, "--rings");
  const ahead = [...declared.map(({ name }) => name), ...named.filter((ring) => ring === canary), ...listed];
  return {
    order: [...new Set([...ahead, ...named]), undefined],
    first: declared[0]?.name ?? canary,
    paceOf(name) {
      const ring = declared.find((each) => each.name === name);
      return {
        maxInFlight: given.maxInFlight ?? ring?.maxInFlight ?? rolloutDefaults.maxInFlight,
        maxTenants: given.maxTenants ?? ring?.maxTenants ?? rolloutDefaults.maxTenants,
        soak: given.soak ?? seconds(ring?.soak ?? rolloutDefaults.soak),
      };
    },
  };
}
