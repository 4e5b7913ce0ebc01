import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { clusterApiKinds, kamajiKinds, kinds, knownKinds } from "../../../../components/base/kubernetes/kinds";
import { cacheDir } from "../../../../sandbox/paths";
import { sharedFolder } from "../../../support/shared-data";
import { declaredKinds, groupsFolder, schemasIn } from "./support/schemas";

const idOf = ({ apiVersion, kind }) => `${apiVersion} ${kind}`;

/** No folder below has a CRD for these. Check a change to their types against the upstream source. */
const unchecked = [
  kinds.CDI,
  kinds.GlobalInClusterIPPool,
  kinds.HelmChart,
  kinds.InClusterIPPool,
  kinds.KubeVirt,
  kinds.NetworkAttachmentDefinition,
  kinds.ProxmoxMachine,
  kinds.ServiceCIDR,
  kinds.Subnet,
  kinds.TLSRoute,
  kinds.VirtualMachine,
  kinds.VolumeSnapshotClass,
].map(idOf);

const stock = [kamajiKinds.v1alpha2, kinds.Stack].map(idOf);
const newClusterApi = Object.values(clusterApiKinds.v1beta2).map(idOf);
const sandboxCopy = join(cacheDir(), "cluster-api");

const sources = [
  {
    title: "../shared/crds",
    folder: sharedFolder("crds"),
    mustHave: (id) => ![...unchecked, ...stock, ...newClusterApi].includes(id),
    // These are the CRDs of CDI v1.64.
    newer: ["cdi.kubevirt.io/v1beta1 DataVolume: spec.source.http.checksum is not in the CRD"],
  },
  { title: "../shared/crds-stock", folder: sharedFolder("crds-stock"), mustHave: (id) => stock.includes(id) },
  {
    title: "the sandbox's copy of Cluster API",
    folder: existsSync(sandboxCopy) ? sandboxCopy : undefined,
    mustHave: (id) => newClusterApi.includes(id),
  },
];

const departures = (declared, schemas) =>
  [...declared].flatMap(([id, compare]) =>
    schemas.has(id) ? compare(schemas.get(id)).map((problem) => `${id}: ${problem}`) : [],
  );

describe("the types of custom kinds", () => {
  let declared;
  before(() => {
    declared = declaredKinds();
  });

  it("each have a kind, under its own name", () => {
    const tables = [kinds, knownKinds, ...Object.values(clusterApiKinds)];
    for (const [name, { kind }] of tables.flatMap((table) => Object.entries(table))) assert.equal(kind, name);
    const listed = [...tables, kamajiKinds].flatMap((table) => Object.values(table).map(idOf));
    assert.deepEqual(
      [...declared.keys()].filter((id) => !listed.includes(id)),
      [],
    );
    assert.deepEqual(
      [...unchecked, ...stock, ...newClusterApi].filter((id) => !declared.has(id)),
      [],
    );
  });

  for (const { title, folder, mustHave, newer = [] } of sources) {
    if (!folder) {
      it.skip(`skipped: ${title} is absent`);
      continue;
    }
    it(`agree with the CRDs in ${title}`, () => {
      const schemas = schemasIn(folder);
      assert.deepEqual(
        [...declared.keys()].filter((id) => mustHave(id) && !schemas.has(id)),
        [],
      );
      assert.deepEqual(
        unchecked.filter((id) => schemas.has(id)),
        [],
      );
      assert.deepEqual(departures(declared, schemas), newer);
    });
  }

  const { folder, newer } = sources[0];
  if (!folder) return;
  it("would be caught with a wrong name, place, type, value or promise", () => {
    const planted = {
      "cluster-api-v1beta1.ts": ["readonly nodeRef?", "readonly nodeReff?"],
      "cozystack.ts": ["minReplicas?: number", "minReplicas?: string"],
      "cert-manager.ts": ['"Never"', '"never"'],
      "flux.ts": ["readonly upgrade?: HelmAction", "readonly upgrade?: { readonly retries?: number }"],
      "kamaji.ts": ["controlPlaneEndpoint?:", "controlPlaneEndpoint:"],
      "keycloak.ts": ["realmRef: RealmReference", "realmRef: Settings"],
    };
    const texts = Object.entries(planted).map(([file, [right, wrong]]) => {
      const path = join(groupsFolder, file);
      return [path, readFileSync(path, "utf8").replace(right, wrong)];
    });
    const found = departures(declaredKinds(Object.fromEntries(texts)), schemasIn(folder));
    assert.deepEqual(found.filter((problem) => !newer.includes(problem)).sort(), [
      'cert-manager.io/v1 Certificate: spec.privateKey.rotationPolicy is one of Never, Always, not "never"',
      "cluster.x-k8s.io/v1beta1 Machine: status.nodeReff is not in the CRD",
      "cozystack.io/v1alpha1 WorkloadMonitor: spec.minReplicas is number, not string",
      "helm.toolkit.fluxcd.io/v2 HelmRelease: spec.upgrade.retries is not in the CRD",
      "kamaji.clastix.io/v1alpha1 TenantControlPlane: status.controlPlaneEndpoint may be absent",
      "v1.edp.epam.com/v1 KeycloakClientScope: spec.realmRef has fixed fields, and is no map",
    ]);
  });
});
