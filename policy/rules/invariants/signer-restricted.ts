import type { SecurityContext } from "kubernetes-types/core/v1";
import { show } from "../../../components/base/checks/problems";
import { restrictedContainer } from "../../../components/base/kubernetes/pod-security";
import { controlPlaneKinds } from "../../objects/control-plane";
import { Field } from "../../objects/field";
import { signersOf } from "../../objects/signer";
import { noSettings, objectRule } from "../rule";

const { runAsUser, capabilities, ...required } = restrictedContainer;

/** Each departure from the settings of our own signer. Any user but root will do. */
function* departures(context: Field<SecurityContext>): Generator<string> {
  const departure = (found: Field, wanted: string) =>
    `${found.path.slice(context.path.length).join(".")} is ${found.isSet ? show(found.value()) : "unset"} (${wanted})`;
  for (const wanted of new Field(required).leaves()) {
    const found = context.atPath(wanted.path);
    if (found.value() !== wanted.raw) yield departure(found, `set ${show(wanted.raw)}`);
  }
  const [user, privileged] = [context.at("runAsUser"), context.at("privileged")];
  if (user.value() === 0) yield departure(user, `set ${runAsUser}`);
  if (privileged.value()) yield departure(privileged, "remove it");

  const [dropped, added] = (["drop", "add"] as const).map((key) => context.at("capabilities", key).texts());
  for (const name of capabilities.drop) if (!dropped!.includes(name)) yield `capabilities.drop lacks ${name} (add it)`;
  for (const name of added!) yield `capabilities.add has ${show(name)} (remove it)`;
}

export const signerRestricted = objectRule({
  name: "signer-restricted",
  description:
    "The signer runs with a restricted security context, because it holds the Talos CA's key and answers every worker.",
  kinds: controlPlaneKinds,
  settings: noSettings,
  *judge(controlPlane) {
    for (const signer of signersOf(controlPlane)) {
      const context = signer.at("securityContext");
      const found = [...departures(context)];
      if (found.length > 0) yield `In ${context.place}, ${found.join(", ")}.`;
    }
  },
});
