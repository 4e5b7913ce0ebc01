/** Whether each golden can be imported, and each pool can clone its golden. */
import { capacityOf, importState, mayClone } from "../../components/live/golden-health";
import { addressText } from "../../components/live/objects";
import { cloneClassProblem, cloneSizeProblem } from "../../components/model/catalog/rules";
import type { Pool } from "../../components/model/pool/resolve";
import { groupBy, some } from "../common/lists";
import { type Check, error, fault, poolTitle, warning } from "./check";
import { classNamed } from "./storage";

const clonesOf = (pools: readonly Pool[]) =>
  pools.flatMap((pool) => (pool.machine.clone ? [{ pool, ...pool.machine.clone }] : []));

export const checkGoldens: Check = async function* (cluster, needs) {
  const { catalog } = needs;
  const clones = clonesOf(needs.pools);
  for (const golden of catalog?.goldens ?? []) {
    const users = clones.filter((clone) => clone.golden.name === golden.name);
    if (needs.forChange && users.length === 0) continue;
    const subject = `Golden ${addressText(golden)}`;
    const { state, summary } = importState(await cluster.get("DataVolume", golden.namespace, golden.name));
    if (state === "stuck") yield fault(needs, subject, `It ${summary}. Mend the source or the catalog entry.`);
    if (state === "importing") yield warning(subject, `It ${summary}. Pools that are about to use it wait for it.`);
    if (state === "missing" && !catalog?.managed) {
      const message = "It does not exist, and this catalog is not managed. Apply whatever owns the golden first.";
      yield users.length > 0 ? fault(needs, subject, message) : warning(subject, message);
    }

    const claim = await cluster.get("PersistentVolumeClaim", golden.namespace, golden.name);
    const capacity = capacityOf(claim);
    for (const { pool, storageClass } of users) {
      const from = await classNamed(cluster, claim?.spec?.storageClassName ?? golden.storageClass);
      const problems = [
        capacity && pool.machine.diskSize && cloneSizeProblem(pool.machine.diskSize, capacity),
        cloneClassProblem(await classNamed(cluster, storageClass), from, catalog?.cloneCompatible ?? []),
      ];
      for (const problem of problems) if (problem) yield error(`Pool ${poolTitle(pool)}`, problem);
    }
  }
};

/** CDI's importer waits without end for a CA bundle or credentials that are not there. */
export const checkMirrorAccess: Check = async function* (cluster, needs) {
  const { catalog } = needs;
  if (!catalog?.managed) return;
  for (const golden of catalog.goldens) {
    const { namespace, name, http } = golden;
    if (!http.certConfigMap && !http.secretRef) continue;
    if (importState(await cluster.get("DataVolume", namespace, name)).state === "ready") continue;
    const lacking = (what: string) =>
      fault(needs, `Golden ${addressText(golden)}`, `Its import needs ${what}. Create it.`);
    if (http.certConfigMap && !(await cluster.get("ConfigMap", namespace, http.certConfigMap))) {
      yield lacking(`the ConfigMap ${namespace}/${http.certConfigMap} with the mirror's CA bundle`);
    }
    const secret = http.secretRef ? await cluster.get("Secret", namespace, http.secretRef) : undefined;
    if (http.secretRef && !(secret?.data?.accessKeyId && secret.data.secretKey)) {
      yield lacking(`the Secret ${namespace}/${http.secretRef} with the keys accessKeyId and secretKey`);
    }
  }
};

export const checkCloneRights: Check = async function* (cluster, { catalog, pools, forChange }) {
  // A managed catalog brings its own grants.
  if (catalog?.managed && forChange) return;
  for (const clones of groupBy(clonesOf(pools), ({ golden }) => golden.name).values()) {
    const [{ golden }] = clones;
    if (catalog?.managed && !(await cluster.get("DataVolume", golden.namespace, golden.name))) continue;
    const namespaces = [...new Set(clones.map(({ pool }) => pool.cluster.namespace))];
    const allowed = await Promise.all(namespaces.map((namespace) => mayClone(cluster.live, namespace, golden)));
    const refused = namespaces.filter((_, i) => !allowed[i]);
    if (refused.length === 0) continue;
    const remedy = catalog?.managed
      ? "Run `up`, or `pulumi up --refresh` if its grant was deleted by hand."
      : `Add them to cloneNamespaces in the catalog that owns it, or let them create datavolumes/source in ${golden.namespace}.`;
    const message = `VMs in ${some(refused)} may not clone it, so they get no disk. ${remedy}`;
    // Whoever creates a missing golden may grant the right along with it.
    const exists = await cluster.get("DataVolume", golden.namespace, golden.name);
    yield (exists ? error : warning)(`Golden ${addressText(golden)}`, message);
  }
};
