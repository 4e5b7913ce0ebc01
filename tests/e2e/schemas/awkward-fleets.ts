/** Fleets whose fields hold the most awkward texts that validation lets through, and what controllers make of them. */
import fc from "fast-check";
import { isError } from "../../../components/base/checks/problems";
import { hazardRules } from "../../../components/base/checks/rules";
import { fleetSchema } from "../../../components/model/fleet/schema";
import { fullFleets } from "../../components/model/fleet/samples";
import { put, textFields } from "../../components/model/fleet/text-fields";
import { check } from "../../support/fleets";

const wholes = [
  ...[
    "0",
    "010",
    "08",
    "1e3",
    "1e-3",
    "0x1f",
    "0X1F",
    "0o7",
    "0b1",
    "1_0",
    "1.",
    ".5",
    "+1",
    "y",
    "null",
    "~",
    "=",
    "<<",
  ],
  ...["1n", "1500u", "1Ki", "8Ei", "999Ti", "1.0001Gi", "1E", "100%", "0%", "99999h99999m", "00001s", "2001-01-01"],
  ...["10.0.0.1", "010.0.0.1", "::1", "::ffff:010.0.0.1", "[:]", "a:0", "a:99999", "a..b", "a.b", "a-", "A", "_", "*"],
  ...[
    ".",
    "..",
    "../..",
    "../x",
    "..x",
    "a/../b",
    "a//b",
    "/",
    "/abs",
    "/etc/kubernetes/pki",
    "kubernetes.io/a",
    "-/-",
  ],
  ...[
    "1.35.06",
    "v1.035.6",
    "v1.13.06",
    "v1.13.6-01",
    "http://[::1]:1/",
    "https://a/%zz",
    "https://a{b}/",
    "http://0x7f.1",
  ],
  ...["a".repeat(63), `${"a".repeat(63)}.b`, `${"a.".repeat(126)}a`, "a".repeat(1100)],
];
const pieces = [
  ...["😀", "é", "\ud83d", "\ufffe", "\uffff", "\ufeff", "\u00a0", "\u0085", "\u2028", "\u007f", "\t", "\\", "\\ud83d"],
  ...[
    " ",
    ": ",
    " #",
    '"',
    "'",
    "%",
    "$(x)",
    "{{",
    "/",
    "/..",
    ".",
    "..",
    "-",
    "_",
    ":",
    ":0",
    "0",
    ".1",
    "A",
    "=",
    ",",
  ],
];

const awkward = (present) =>
  fc.oneof(
    fc.constantFrom(...wholes),
    fc
      .tuple(fc.constantFrom(present, "a"), fc.constantFrom(...pieces), fc.constantFrom("", "", "a"), fc.boolean())
      .map(([plain, piece, tail, isFirst]) => (isFirst ? piece + plain : plain + piece + tail)),
  );

/** A namespace must exist even for a dry run, and the samples' own are the ones that do. */
const fields = textFields(fleetSchema).filter(
  ({ path }) => ["platform", "catalog", "tenants"].includes(path[0]) && path.at(-1) !== "namespace",
);

const refusals = ({ problems }) =>
  problems.filter((problem) => isError(problem) || hazardRules.includes(problem.rule)).map(({ message }) => message);

/** Gives each field in turn an awkward text, and keeps it unless that brings an error or a hazard. */
function awkwardFleet(sample, seed) {
  let text = sample;
  const known = new Set(refusals(check(text)));
  let edits = 0;
  fc.sample(fc.shuffledSubarray(fields, { minLength: fields.length }), { seed, numRuns: 1 })[0].forEach(
    ({ path, schema }, i) => {
      const present = put(JSON.parse(text), path, "");
      // A field that the sample lacks often needs others beside it, so fewer of those are tried.
      if (present === undefined && (i + seed) % 3 > 0) return;
      const candidates = fc
        .sample(fc.noBias(awkward(typeof present === "string" ? present : "a")), { seed: seed * 1000 + i, numRuns: 12 })
        .filter((candidate) => schema.safeParse(candidate).success);
      for (const candidate of candidates.slice(0, 2)) {
        const data = JSON.parse(text);
        put(data, path, candidate);
        if (!refusals(check(JSON.stringify(data))).every((message) => known.has(message))) continue;
        text = JSON.stringify(data);
        edits++;
        return;
      }
    },
  );
  return { fleet: check(text).fleet, edits };
}

export function awkwardFleets(count) {
  const samples = Object.values(fullFleets);
  return Array.from({ length: count }, (_, seed) => awkwardFleet(samples[seed % samples.length], seed));
}

function deployment({ namespace }, container, pod, labels = { app: "a" }) {
  const containers = [{ name: "main", image: "main", ...container }];
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "derived", namespace },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers, ...pod } } },
  };
}

/** The fields that Kamaji and KubeVirt copy unchecked into a pod or an Ingress, which the API server then judges. */
export function derivedFrom({ kind, metadata, spec }) {
  if (kind === "KubevirtMachineTemplate") {
    const { domain, nodeSelector, tolerations, topologySpreadConstraints } =
      spec.template.spec.virtualMachineTemplate.spec.template.spec;
    const limits = Object.fromEntries((domain.devices.gpus ?? []).map(({ deviceName }) => [deviceName, "1"]));
    return [deployment(metadata, { resources: { limits } }, { nodeSelector, tolerations, topologySpreadConstraints })];
  }
  if (kind !== "KamajiControlPlane") return [];
  const { resources, extraArgs, extraVolumeMounts = [] } = spec.apiServer;
  const own = { name: "etc-kubernetes-pki", mountPath: "/etc/kubernetes/pki" };
  const { hostname, className } = spec.network?.ingress ?? {};
  return [
    deployment(
      metadata,
      { resources, args: extraArgs, volumeMounts: [own, ...extraVolumeMounts] },
      { volumes: [{ name: own.name, emptyDir: {} }, ...spec.deployment.extraVolumes] },
    ),
    ...(hostname
      ? [
          {
            apiVersion: "networking.k8s.io/v1",
            kind: "Ingress",
            metadata: { name: "derived", namespace: metadata.namespace },
            spec: { ingressClassName: className, rules: [{ host: hostname.replace(/:\d+$/, "") }] },
          },
        ]
      : []),
  ];
}
