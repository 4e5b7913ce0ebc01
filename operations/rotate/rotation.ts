/** Decides what a rotation does. A token is made anew when its generation, a number in the fleet, goes up. */
import * as z from "zod";
import type { TokenGenerations } from "../../components/model/cluster/schema";

export const tokenKinds = ["bootstrap-token", "talos-token"] as const;
export type TokenKind = (typeof tokenKinds)[number];

const rotationSchema = z.object({
  token: z.enum(tokenKinds),
  /** The generation that it makes. */
  generation: z.int().min(2),
  /** Whether earlier bootstrap tokens are revoked without waiting for the workers. */
  revokeNow: z.boolean(),
});

export type Rotation = z.output<typeof rotationSchema>;

/** On the Cluster while a rotation is under way, so that running the command again finishes it and starts no other. */
export const underWayKey = (token: TokenKind): string => `talos-fleet/rotating-${token}`;

/** Undefined if the annotation is absent or damaged. The generations in the fleet then decide alone. */
export function parseRotation(text: string | undefined): Rotation | undefined {
  try {
    return rotationSchema.parse(JSON.parse(text ?? ""));
  } catch {
    return undefined;
  }
}

export function nextRotation(
  { token, revokeNow }: Omit<Rotation, "generation">,
  tokens: TokenGenerations,
  underWay: Rotation | undefined,
): { rotation: Rotation; resumed: boolean } {
  const current = token === "talos-token" ? tokens.talosGeneration : tokens.bootstrapGeneration;
  const halfDone = token === "bootstrap-token" && tokens.oldestValidBootstrapGeneration < current;
  const byHand = halfDone ? { token, generation: current, revokeNow: false } : undefined;
  const open = underWay && underWay.generation >= current ? underWay : byHand;
  // `revokeNow` never resumes an orderly rotation, because the token that it is moving to may be the one that leaked.
  if (open && (open.revokeNow || !revokeNow)) return { rotation: open, resumed: true };
  return { rotation: { token, generation: Math.max(current, open?.generation ?? 0) + 1, revokeNow }, resumed: false };
}

/**
 * A leak cannot wait, and a rotation that has begun must end. It has begun once its token is in state: an edit of the
 * files, or the mark of a run that stopped before that, has disturbed nobody yet.
 */
export const needsWindow = (
  { token, generation, revokeNow }: Rotation,
  tenant: string,
  stashes: ReadonlyMap<string, unknown>,
): boolean => !revokeNow && !stashes.has(`${tenant}/${token}-${generation}`);

/** The edit that brings the new token in. */
export function introduction({ token, generation, revokeNow }: Rotation): Partial<TokenGenerations> {
  if (token === "talos-token") return { talosGeneration: generation };
  return { bootstrapGeneration: generation, ...(revokeNow && { oldestValidBootstrapGeneration: generation }) };
}
