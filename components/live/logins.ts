/** Reads the logins that a fleet names. No message here quotes a Secret's content. */
import { loadAll } from "js-yaml";
import { kinds } from "../base/kubernetes/kinds";
import { dig, digText, isData } from "../base/values/data";
import type { Cluster } from "../model/cluster/cluster";
import { loginHost } from "../model/platform/outbound";
import { type Login, loginIn, type Logins, loginsIn, type WantedLogin } from "../model/pool/logins";
import { type LiveCluster, secretValue } from "./cluster";

/** Undefined if the parser fails, whose message would quote a credential. */
function orNothing<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

/** An entry's name may be a URL, and its login may be given only as `auth`. */
function fromPullSecret(text: string, hosts: readonly string[]): Login | undefined {
  const auths = dig(
    orNothing((): unknown => JSON.parse(text)),
    "auths",
  );
  const isWanted = (name: string) =>
    hosts.includes(loginHost(name.replace(/^https?:\/\//, "").replace(/\/(v[12]\/?)?$/, "")));
  const entry = Object.entries<unknown>(isData(auths) ? auths : {}).find(([name]) => isWanted(name))?.[1];
  // A password may have many lines, as a key file of Google's has. Only the end of the last is dropped.
  const [, username, password] =
    /^([^:]*):(.*?)(?:\r?\n)?$/s.exec(Buffer.from(digText(entry, "auth") ?? "", "base64").toString()) ?? [];
  return loginIn({ username, password }) ?? loginIn(entry);
}

/** The login, or else what is wrong with its Secret. */
export async function readLogin(live: LiveCluster, { hosts, secret: ref }: WantedLogin): Promise<Login | string> {
  const title = `Secret ${ref.namespace}/${ref.secretName}`;
  const secret = await live.get(kinds.Secret, { namespace: ref.namespace, name: ref.secretName });
  if (!secret) return `${title} does not exist.`;
  const pull = secretValue(secret, ".dockerconfigjson");
  if (pull !== undefined)
    return fromPullSecret(pull, hosts) ?? `${title} has no user name and password for ${hosts[0]}.`;
  // A Secret that is made from files gets their last line's end.
  const [username, password] = ["username", "password"].map((key) => secretValue(secret, key)?.replace(/\r?\n$/, ""));
  return loginIn({ username, password }) ?? `${title} has neither username and password, nor .dockerconfigjson.`;
}

/** The logins in a config template of the cluster's. None if it does not exist. */
export async function readTemplateLogins(live: LiveCluster, cluster: Cluster, name: string): Promise<Logins> {
  const template = await live.get(kinds.TalosConfigTemplate, { namespace: cluster.namespace, name });
  return orNothing(() => loginsIn(loadAll(template?.spec?.template.spec?.data ?? ""), cluster)) ?? {};
}
