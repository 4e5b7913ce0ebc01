// The flags and volumes that a control plane adds to its API server.
import { posix } from "node:path";
import type { KubeObject, Secret } from "../kube/objects";
import type { Store } from "../kube/store";
import type { Container, Volume } from "./kamaji";
import { valuesOf } from "./kamaji-secrets";

/** The number of extra flags that the Deployment was last written with. */
export const FLAG_COUNT = "kube-apiserver.kamaji.clastix.io/args";

/** With these, a server would dial another machine or listen beyond loopback, which nothing in a sandbox does. */
const NOT_OBEYED =
  /^(oidc-.*|peer-.*|.*-webhook-.*|(authentication|authorization)-config|(tracing|egress-selector|admission-control)-config-file|bind-address|etcd-servers-overrides)$/;

const nameOf = (arg: string) => arg.replace(/^--|=.*/gs, "");

/** Kamaji keeps one flag of each name, and keeps those of the live Deployment unless the number of extra ones changes. */
export function mergedFlags(own: string[], extra: string[], live?: { args?: string[]; count?: string }): string[] {
  const kept = Number(live?.count ?? 0) === extra.length ? (live?.args ?? []) : [];
  return [...new Map([...kept, ...own, ...extra].map((arg) => [nameOf(arg), arg])).values()].sort();
}

export function obeyedFlags(args: readonly string[]): Record<string, string> {
  const flags = args.map((arg) => [nameOf(arg), /=(.+)/s.exec(arg)?.[1] ?? "true"] as const);
  return Object.fromEntries(flags.filter(([name]) => !NOT_OBEYED.test(name)));
}

/** By path within the volume. Undefined while a pod would wait for the volume's source, or for a key of it. */
export function volumeFiles({ secret, configMap }: Volume, namespace: string | undefined, store: Store) {
  const source = secret ?? configMap;
  if (!source) return {};
  const found = secret
    ? store.get<Secret>("Secret", namespace, secret.secretName)
    : store.get<KubeObject & Pick<Secret, "data">>("ConfigMap", namespace, configMap!.name);
  if (!found) return source.optional ? {} : undefined;
  const values = secret ? valuesOf(found) : (found.data ?? {});
  const items = source.items ?? Object.keys(values).map((key) => ({ key, path: key }));
  const present = items.filter(({ key }) => key in values);
  if (present.length < items.length && !source.optional) return undefined;
  return Object.fromEntries(present.map(({ key, path }) => [path, values[key]!]));
}

/** The files that a container's mounts give it, by their paths there. */
export function mountedFiles(
  { volumeMounts = [] }: Container,
  volumes: readonly Volume[],
  namespace: string | undefined,
  store: Store,
): Record<string, string> {
  const files = volumeMounts.flatMap(({ name, mountPath, subPath = "" }) => {
    const volume = volumes.find((it) => it.name === name);
    return Object.entries((volume && volumeFiles(volume, namespace, store)) ?? {}).flatMap(([path, text]) => {
      const inside = posix.relative(`/${subPath}`, `/${path}`);
      return inside.startsWith("..") ? [] : [[posix.join(mountPath, inside), text] as const];
    });
  });
  return Object.fromEntries(files);
}
