import { unlessEmpty } from "../values/data";
import { kinds } from "./kinds";
import { type Manifest, manifest, type Metadata } from "./manifest";

const apiGroup = "rbac.authorization.k8s.io";

export interface Rule {
  readonly apiGroups: string[];
  readonly resources: string[];
  readonly verbs: string[];
  readonly resourceNames?: string[];
}

export interface Subject {
  readonly kind: string;
  readonly name: string;
  readonly apiGroup?: string;
  readonly namespace?: string;
}

export const readVerbs = ["get", "list", "watch"];

export function allow(group: string, resources: string[], verbs: string[], resourceNames?: string[]): Rule {
  return { apiGroups: [group], resources, verbs, resourceNames };
}

export const group = (name: string): Subject => ({ apiGroup, kind: "Group", name });
export const user = (name: string): Subject => ({ apiGroup, kind: "User", name });
export const serviceAccount = (namespace: string, name: string): Subject => ({
  kind: "ServiceAccount",
  name,
  namespace,
});

/** A RoleBinding if the metadata has a namespace, else a ClusterRoleBinding. */
export function binding(metadata: Metadata, role: string, subjects: Subject[]): Manifest {
  return manifest(metadata.namespace ? kinds.RoleBinding : kinds.ClusterRoleBinding, metadata, {
    roleRef: { apiGroup, kind: metadata.namespace ? "Role" : "ClusterRole", name: role },
    subjects: unlessEmpty(subjects),
  });
}

/** A role and its binding, both of one name. They are cluster-wide if the metadata has no namespace. */
export function grant(metadata: Metadata, rules: Rule[], subjects: Subject[]): Manifest[] {
  const role = manifest(metadata.namespace ? kinds.Role : kinds.ClusterRole, metadata, { rules });
  return [role, binding(metadata, metadata.name, subjects)];
}
