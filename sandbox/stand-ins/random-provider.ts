// Stands in for pulumi-resource-random, for RandomPassword alone.
import { isDeepStrictEqual } from "node:util";
import { main, type Provider } from "@pulumi/pulumi/provider";
import { specialSecretSig, specialSigKey, unwrapRpcSecret } from "@pulumi/pulumi/runtime/rpc";
import { sdkVersion } from "../tools/official";
import { exitWithEngine } from "./lifetime";
import { generatePassword, type PasswordRules } from "./password";

type Properties = Record<string, unknown>;

const TYPE = "random:index/randomPassword:RandomPassword";

const revealed = (properties: Properties): Properties =>
  Object.fromEntries(Object.entries(properties).map(([name, value]) => [name, unwrapRpcSecret(value)]));

const provider: Provider = {
  version: sdkVersion("random"),

  check(urn, _olds, inputs: Properties) {
    const type = urn.split("::")[2]?.split("$").at(-1);
    if (type === TYPE) return Promise.resolve({ inputs });
    return Promise.reject(new Error(`The sandbox's stand-in for the random provider has no ${type}, only ${TYPE}.`));
  },

  diff(_id, _urn, olds: Properties, news: Properties) {
    const { result, ...before } = revealed(olds);
    const after = revealed(news);
    const replaces = Object.keys({ ...before, ...after }).filter((key) => !isDeepStrictEqual(before[key], after[key]));
    return Promise.resolve({ changes: replaces.length > 0, replaces });
  },

  // The engine does not call this in a preview, which leaves the result unknown there.
  create(_urn, inputs: Properties) {
    const value = generatePassword(revealed(inputs) as unknown as PasswordRules);
    return Promise.resolve({ id: "none", outs: { ...inputs, result: { [specialSigKey]: specialSecretSig, value } } });
  },
};

exitWithEngine();
void main(provider, process.argv.slice(2));
