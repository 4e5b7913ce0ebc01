import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { tenantId } from "../base/kubernetes/names";
import { ClusterError } from "../live/errors";
import { readLogin, readTemplateLogins } from "../live/logins";
import { type Login, type Logins, savedLoginsName, type WantedLogin, wantedLogins } from "../model/pool/logins";
import type { Pool } from "../model/pool/resolve";
import type { TemplateNames } from "../model/pool/templates";
import { settle, unlessSkipped } from "../runtime/outputs";
import type { Scope } from "../runtime/scope";

function messageOf(error: unknown): string {
  if (error instanceof ClusterError) return error.message;
  throw error;
}

interface Reading extends WantedLogin {
  /** What the Secret holds now, or why that is not known. */
  readonly current: Login | string;
  /** What to save. A template that exists cannot change, so its login counts: state may have lost it, or let it go. */
  readonly first: Login | string;
}

async function read(scope: Scope, { cluster }: Pool, names: Promise<TemplateNames>): Promise<Reading[]> {
  // A Secret that the component depends on exists once the component is registered.
  await settle(scope.component.urn);
  const held = await readTemplateLogins(scope.live, cluster, (await names).config).catch(messageOf);
  return Promise.all(
    wantedLogins(cluster).map(async (wanted) => {
      const current = await readLogin(scope.live, wanted).catch(messageOf);
      return { ...wanted, current, first: typeof held === "string" ? held : (held[wanted.key] ?? current) };
    }),
  );
}

/**
 * Saves a pool's logins once for each set of Secrets and generations. Later runs read the Secrets again only to warn.
 * The result is unknown until every login has been read.
 */
export function saveLogins(scope: Scope, pool: Pool, names: Promise<TemplateNames>): pulumi.Output<Logins> {
  const [wanted, name] = [wantedLogins(pool.cluster), savedLoginsName(pool.cluster)];
  if (!name) return pulumi.output<Logins>({});
  const title = `pool ${pool.name} of ${tenantId(pool.cluster)}`;
  const readings = read(scope, pool, names);
  const lack = ({ key, first }: Reading) =>
    typeof first === "string"
      ? [`${first} The workers of ${title} need it for ${key}, and cannot be configured until it can be read.`]
      : [];

  const complete = async () => {
    const problems = (await readings).flatMap(lack);
    if (problems.length > 0) throw new Error(problems.join("\n"));
  };
  const found = readings.then((all) =>
    Object.fromEntries(all.flatMap(({ key, first }) => (typeof first === "string" ? [] : [[key, first] as const]))),
  );
  const stash = scope.saveOnce(name, pulumi.secret(found), {
    hooks: { beforeCreate: [scope.hook("logins", complete, { inPreview: false })] },
  });
  const output = stash.output as pulumi.Output<Logins | undefined>;

  pulumi.output(Promise.all([settle(output), readings])).apply(([saved, all]) => {
    for (const reading of all) {
      const { key, secret, current } = reading;
      if (!saved?.[key]) for (const message of pulumi.runtime.isDryRun() ? lack(reading) : []) scope.warn(message);
      else if (typeof current !== "string" && !isDeepStrictEqual(current, saved[key])) {
        scope.warn(
          `Secret ${secret.namespace}/${secret.secretName} has changed since the workers of ${title} were configured, and ` +
            `they keep the old login. Set generation: ${secret.generation + 1} under ${key} to take it up, which replaces them.`,
        );
      }
    }
  });
  const whole = output.apply((saved) => (wanted.every(({ key }) => saved?.[key]) ? saved : undefined));
  return pulumi.secret(unlessSkipped(whole) as pulumi.Output<Logins>);
}
