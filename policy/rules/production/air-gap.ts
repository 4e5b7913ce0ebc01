import * as z from "zod";
import * as field from "../../../components/base/checks/fields";
import { show } from "../../../components/base/checks/problems";
import { publicHostsOf } from "../../air-gap";
import { anyVersion } from "../../objects/object";
import { objectRule } from "../rule";

const hostPattern = field.matching(
  /^((\*\.)?[A-Za-z0-9][A-Za-z0-9.-]*|\[[0-9a-f:]+\])(:\d{1,5})?$/,
  "a host. Write it like registry.example.org or *.example.org, with no scheme or path",
);

export const airGap = objectRule({
  name: "air-gap",
  description: "No object makes anything reach a public host, because in an air gap that fails only when it is needed.",
  settings: z.strictObject({
    allowedHosts: z
      .array(field.text(hostPattern))
      .default([])
      .describe("Your own hosts that have public names or addresses. `*.example.org` covers every host under it."),
  }),
  *judge(object, { allowedHosts }) {
    const remedy = "Redirect it with platform.airGap, or add a host of your own to this rule's `allowedHosts`.";
    const places = new Map<string, string[]>();
    for (const { host, place } of publicHostsOf(object, allowedHosts)) {
      const shown = object.is(anyVersion.Secret) ? "A host in this Secret" : show(host);
      places.set(shown, [...(places.get(shown) ?? []), place]);
    }
    for (const [host, [first, ...more]] of places) {
      yield `${host} is public, and is named by ${first}${more.length > 0 ? ` and ${more.length} more` : ""}. ${remedy}`;
    }
  },
});
