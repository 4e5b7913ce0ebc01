/** The flags of the controller manager and the scheduler, which share the API server's pod. */
import { meant } from "../../base/checks/nearest";
import { type Report, show } from "../../base/checks/problems";
import { repeats } from "../../base/values/data";
import { minorOf } from "../../base/values/version";
import type { Cluster } from "../cluster/cluster";
import { emptyProblem, unreadableValue } from "./flags/check";
import { Gates } from "./flags/gates";
import { type Flag, parseFlag } from "./flags/syntax";
import { abilitiesOf, type Companion, companionFlagsOf } from "./flags/table";
import { type FeatureGates, withGates } from "./gates";
import type { ControlPlaneSettings } from "./schema";

const titles = { controllerManager: "the controller manager", scheduler: "the scheduler" };

const ofBoth = [
  ...["kubeconfig", "authentication-kubeconfig", "authorization-kubeconfig", "master"],
  ...["bind-address", "secure-port", "leader-elect"],
];

/** Kamaji's own values, and the port that its probes dial. It drops a user's for the scheduler, and obeys the others. */
const reserved: Record<Companion, readonly string[]> = {
  scheduler: ofBoth,
  controllerManager: [
    ...ofBoth,
    ...["allocate-node-cidrs", "cluster-cidr", "service-cluster-ip-range", "node-cidr-mask-size"],
    ...["node-cidr-mask-size-ipv4", "client-ca-file", "requestheader-client-ca-file", "root-ca-file"],
    "service-account-private-key-file",
  ],
};

/** Kamaji gives the controller manager the tenant's certificates, and the scheduler only its kubeconfig. */
const isMissingFile = ({ name, value }: Flag, companion: Companion) =>
  /^((.+-)?config|.+-file|.+-filepath-.+|tls-sni-cert-key|write-config-to)$/.test(name) &&
  !(companion === "controllerManager" && value?.startsWith("/etc/kubernetes/pki/"));

function checkFlag(flag: Flag, companion: Companion, version: string, report: Report): void {
  const { name } = flag;
  const title = titles[companion];
  if (reserved[companion].includes(name) || /^cluster-signing-.*file$/.test(name)) {
    const why = name.startsWith("node-cidr") ? "must stay at 24, which pools are checked against" : "is left to Kamaji";
    return report.error("reserved-flag", `--${name} ${why}. Remove it.`);
  }
  const { flags, minor } = companionFlagsOf(companion, version);
  const kind = flags.get(name);
  if (kind && isMissingFile(flag, companion)) {
    const fault = `--${name} names a file, and none of yours can be mounted into ${title}, so the control plane would not start`;
    return report.error("flag", `${fault}. Remove it.`);
  }
  if (kind || ["help", "version"].includes(name)) {
    const exits = `--${name} makes ${title} print and exit. Remove it.`;
    return report.error("flag", kind ? (emptyProblem(flag, kind, title) ?? unreadableValue(flag, kind, title)) : exits);
  }
  const near = meant(name, [...flags.keys()]);
  const fault = `In Kubernetes ${minor}, ${title} lists no flag ${show(`--${name}`)}, and it exits on one that it lacks`;
  const remedy = near ? `Write --${near}, or remove it` : "Remove it";
  if (minor === minorOf(version)) report.error("flag", `${fault}. ${remedy}.`);
  else report.warn("flag", `${fault}. ${remedy}, unless ${minorOf(version)} has it.`);
}

/**
 * The platform's flags and the tenant's, with the tenant's feature gates.
 * @param report The tenant's.
 */
export function resolveCompanion(
  companion: Companion,
  settings: ControlPlaneSettings,
  { platform, version }: Cluster,
  gates: FeatureGates,
  report: Report,
): string[] {
  const path = ["controlPlane", companion, "extraArgs"];
  const lists = [
    { args: platform.controlPlane?.[companion]?.extraArgs ?? [], at: report.at("platform", ...path) },
    { args: settings.controlPlane[companion].extraArgs ?? [], at: report.at(...path) },
  ];
  const chosen = new Map<string, { arg: string; at: Report }>();
  for (const { args, at } of lists) {
    const names = args.map((arg) => parseFlag(arg).name);
    for (const i of repeats(names))
      at.at(i).error("duplicate", `--${names[i]} is given twice, and Kamaji keeps only one. Join the values in one.`);
    args.forEach((arg, i) => chosen.set(names[i]!, { arg, at: at.at(i) }));
  }
  // Neither program has this many flags, so a longer list has enough findings.
  for (const { arg, at } of [...chosen.values()].slice(0, 200)) checkFlag(parseFlag(arg), companion, version, at);

  const args = withGates(
    [...chosen.values()].map(({ arg }) => arg),
    gates,
  );
  const [own, abilities] = [chosen.get("feature-gates"), abilitiesOf(version)];
  if (own && abilities) {
    for (const { problem } of new Gates(args, abilities).problems())
      own.at.error("feature-gate", problem.replaceAll("the API server", titles[companion]));
  }
  return args;
}
