/** A management cluster in memory, which answers reads of single objects. */
import type { Labels } from "../base/kubernetes/common";
import { groupOf, type TypeMeta } from "../base/kubernetes/kind";
import { kinds } from "../base/kubernetes/kinds";
import { secretNames } from "../base/kubernetes/names";
import { LiveCluster, pluralOf } from "../live/cluster";
import { adminKey } from "../live/kubeconfig";
import type { ApiRequest, ApiResponse } from "../live/transport";
import type { JoinInputs } from "../model/identity/join";
import type { Tokens } from "../model/identity/tokens";
import type { Manifest } from "../resources/rendered";

const base64 = (text: string) => Buffer.from(text).toString("base64");
const certificate = (name: string) =>
  `-----BEGIN CERTIFICATE-----\n${base64(`A mock of the ${name} CA`)}\n-----END CERTIFICATE-----\n`;

/** The run-time inputs of every cluster, unless `live` has the Service or Secret that one is read from. */
export const mockJoinInputs: JoinInputs = {
  apiAddress: "192.0.2.10",
  resolver: "192.0.2.53",
  talosCa: base64(certificate("Talos")),
  kubernetesCa: base64(certificate("Kubernetes")),
};

/** The tokens of a cluster that is adopted or that something else owns, unless `live` has its Secret. */
export const mockTokens: Tokens = {
  token: "mocked.talostoken000000",
  bootstrapToken: "mocked.bootstraptoken00",
  clusterId: "MockedClusterId".padEnd(32, "0"),
  clusterSecret: "MockedClusterSecret".padEnd(32, "0"),
};

const mockKubeconfig = JSON.stringify({
  clusters: [
    { cluster: { server: "https://mock.invalid", "certificate-authority-data": mockJoinInputs.kubernetesCa } },
  ],
  users: [{ user: { "client-certificate-data": base64("mock"), "client-key-data": base64("mock") } }],
});

interface Sought {
  readonly group: string;
  readonly namespace?: string;
  readonly plural: string;
  readonly name: string;
}

const objectPath = /^\/(?:api|apis\/([^/]+))\/[^/]+(?:\/namespaces\/([^/]+))?\/([^/]+)\/([^/?]+)$/;

/** The API version is ignored, so that a test need not know which one the platform uses. */
const isOf = (kind: TypeMeta, { group, plural }: Sought) => groupOf(kind) === group && pluralOf(kind) === plural;

/** The fields of an object that a healthy cluster would have. */
function usualFields(sought: Sought): object | undefined {
  const { namespace, name } = sought;
  const { apiAddress, resolver, talosCa, kubernetesCa } = mockJoinInputs;
  if (isOf(kinds.DataVolume, sought)) return { ...kinds.DataVolume, status: { phase: "Succeeded" } };
  if (isOf(kinds.Service, sought)) {
    const ip = namespace === "kube-system" && name === "kube-dns" ? resolver : apiAddress;
    return { ...kinds.Service, spec: { clusterIP: ip }, status: { loadBalancer: { ingress: [{ ip }] } } };
  }
  if (!isOf(kinds.Secret, sought)) return undefined;
  const suffixes = secretNames({ name: "" });
  if (name.endsWith(suffixes.adminKubeconfig))
    return { ...kinds.Secret, stringData: { [adminKey()]: mockKubeconfig, [adminKey(true)]: mockKubeconfig } };
  if (name.endsWith(suffixes.talos)) return { ...kinds.Secret, stringData: mockTokens };
  // `a-talos-ca` is the Talos CA of the cluster `a`, and the Kubernetes CA of `a-talos`.
  if (!name.endsWith(suffixes.kubernetesCa)) return undefined;
  return { ...kinds.Secret, data: { "tls.crt": talosCa, "ca.crt": kubernetesCa } };
}

/** As the API server stores a Secret. */
function encoded({ stringData, ...object }: { readonly data?: Labels; readonly stringData?: Labels }): object {
  if (!stringData) return object;
  const data = Object.fromEntries(Object.entries(stringData).map(([key, value]) => [key, base64(value)]));
  return { ...object, data: { ...object.data, ...data } };
}

function answer(objects: readonly Manifest[], { method, path }: ApiRequest): ApiResponse {
  const [, group = "", namespace, plural, name] = objectPath.exec(path) ?? [];
  // Only hooks list or write, and mocks run none.
  if (method !== "GET" || !plural || !name) return { status: 405, body: { message: "it is a mock" } };
  const sought = { group, namespace, plural, name };
  const found =
    objects.find((it) => isOf(it, sought) && it.metadata.name === name && it.metadata.namespace === namespace) ??
    usualFields(sought);
  if (!found) return { status: 404 };
  return { status: 200, body: { metadata: { namespace, name }, ...encoded(structuredClone(found)) } };
}

export function mockCluster(objects: readonly Manifest[]): LiveCluster {
  const incomplete = objects.findIndex((object) => !(object?.apiVersion && object.kind && object.metadata?.name));
  if (incomplete >= 0) throw new Error(`live[${incomplete}]: Give the object apiVersion, kind and metadata.name.`);
  return new LiveCluster({ send: (request) => Promise.resolve(answer(objects, request)) });
}
