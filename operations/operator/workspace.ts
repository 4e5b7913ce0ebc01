/** What the pod needs in which the Pulumi Kubernetes Operator runs one stack. */

/** With the Pulumi that talos-fleet is tested and measured with. The operator's default is the latest. */
export const defaultImage = "pulumi/pulumi:3.248.0-nonroot";

export interface WorkspaceSettings {
  readonly image?: string;
  readonly cpu?: string;
  readonly memory?: string;
}

/**
 * A preview takes about 700 MiB, and 45 more for each tenant of three pools. There is no limit, since an update that is
 * killed is worse than one that takes more.
 */
export const workspaceResources = (tenants: number, { cpu = "1", memory }: WorkspaceSettings) => ({
  requests: { cpu, memory: memory ?? `${1024 + 64 * tenants}Mi` },
});

/**
 * Pulumi lists locks only to a command that wants one. Renaming a stack to its own name wants one, and is then refused.
 * Pulumi Cloud has no lock files.
 */
const unlockScript = `
if timeout 60 pulumi whoami --verbose --non-interactive | grep -q '^Backend URL: http'; then exit 0; fi
locks=$(timeout 60 pulumi stack rename --stack="$1" --non-interactive -- "$1" 2>&1 | grep ': created by ')
if [ -n "$locks" ] && ! echo "$locks" | grep -qvF "@$(uname -n) (pid "; then
  timeout 60 pulumi cancel --yes --stack="$1" --non-interactive
fi
exit 0
`.trimStart();

/**
 * Frees a stack that only this pod has locked. The pod belongs to a StatefulSet, so it keeps its host name, and in a
 * container that is just starting no earlier run is alive. An init container would miss a container that restarts.
 */
export const unlockOnStart = (stack: string) => ({
  postStart: { exec: { command: ["sh", "-c", unlockScript, "unlock", stack] } },
});
