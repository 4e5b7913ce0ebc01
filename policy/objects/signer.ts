import type { Container } from "kubernetes-types/core/v1";
import { ports } from "../../components/base/kubernetes/names";
import { signerName } from "../../components/model/control-plane/signer";
import { controlPlaneFields } from "./control-plane";
import type { Field } from "./field";
import type { KubeObject } from "./object";

const isSigner = (container: Field<Container>) =>
  (["name", "image"] as const).some((key) => container.at(key).text()?.includes(signerName)) ||
  container
    .at("ports")
    .items()
    .some((port) => port.at("containerPort").value() === ports.trustd);

/** The sidecars that sign workers' certificates, known by their name, their image or trustd's port. */
export const signersOf = (controlPlane: KubeObject): Field<Container>[] =>
  controlPlaneFields(controlPlane)
    .containerLists.flatMap((list) => list.items())
    .filter(isSigner);
