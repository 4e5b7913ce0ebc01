/** The fleet keys of the components that take only some of a tenant's, or more than a pool's. */
import * as z from "zod";
import { clusterRefSchema } from "../../model/cluster/schema";
import { controlPlaneSchema } from "../../model/control-plane/schema";
import { poolNameSchema, poolSchema } from "../../model/pool/schema";

const { labels, deletionProtection, adopted, tokens } = controlPlaneSchema.shape;

export const pkiArgsSchema = clusterRefSchema.extend({ labels });

export const secretsArgsSchema = z.strictObject({ ...pkiArgsSchema.shape, deletionProtection, adopted, tokens });

/** The generations of the tokens come with `secrets`. */
export const controlPlaneArgsSchema = controlPlaneSchema.omit({ tokens: true });

export const namedPoolSchema = poolSchema.extend({ name: poolNameSchema });
