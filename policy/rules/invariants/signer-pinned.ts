import { show } from "../../../components/base/checks/problems";
import { controlPlaneKinds } from "../../objects/control-plane";
import { signersOf } from "../../objects/signer";
import { noSettings, objectRule } from "../rule";

export const signerPinned = objectRule({
  name: "signer-pinned",
  description: "The signer's image is pinned by digest, because whoever can move its tag would get the Talos CA's key.",
  kinds: controlPlaneKinds,
  settings: noSettings,
  *judge(controlPlane) {
    for (const signer of signersOf(controlPlane)) {
      const image = signer.at("image").text();
      if (image && /@sha256:[0-9a-f]{64}$/.test(image)) continue;
      yield `The signer's image is ${show(image)}, which has no digest. Add @sha256:<digest> to it.`;
    }
  },
});
