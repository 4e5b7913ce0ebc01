/** Reads the types of a machine config from Talos's Go source, which gofmt keeps regular enough for patterns. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export interface Field {
  /** In the notation that components/model/patches/types.ts reads. */
  readonly type: string;
  readonly replaces: boolean;
}

export interface ConfigTypes {
  /** The struct of each kind of document. The main document's kind is `v1alpha1`. */
  readonly kinds: Map<string, string>;
  /** The fields of each struct, by their keys in YAML. */
  readonly structs: Map<string, Map<string, Field>>;
}

/** The types that YAML holds in another form than their declaration suggests. */
const special: Readonly<Record<string, string>> = {
  string: "string",
  bool: "bool",
  any: "any",
  float64: "number",
  "time.Duration": "duration",
  "netip.Addr": "address",
  "netip.Prefix": "prefix",
  "network.Addr": "address",
  "network.Prefix": "prefix",
  "cel.Expression": "whole",
  "block.ByteSize": "whole",
  "block.PercentageSize": "whole",
  "v1alpha1.ArgValue": "argument",
  "v1alpha1.Base64Bytes": "base64",
  "v1alpha1.FileMode": "int",
  "v1alpha1.DiskSize": "scalar",
  "v1alpha1.Unstructured": "{}any",
  "x509.PEMEncodedCertificate": "any",
  "x509.PEMEncodedCertificateAndKey": "any",
  "x509.PEMEncodedKey": "any",
};

/** The source of each package, without comments. */
function packagesIn(folder: string): [name: string, source: string][] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".go") && !/_(test|doc)\.go$/.test(file))
    .sort()
    .map((file) => readFileSync(join(folder, file), "utf8").replace(/^\s*\/\/.*\n/gm, ""))
    .map((source) => [/^package (\w+)/m.exec(source)![1]!, source]);
}

/** @param module The folder of the Go module `github.com/siderolabs/talos/pkg/machinery`. */
export function readConfigTypes(module: string): ConfigTypes {
  const [declared, constants] = [new Map<string, string>(), new Map<string, string>()];
  const registered: [constant: string, struct: string][] = [];
  for (const [pkg, source] of packagesIn(join(module, "config", "types"))) {
    for (const [, name, body] of source.matchAll(/^type (\w+) (?:= )?(struct \{\n[^]*?^\}|.*)/gm))
      declared.set(`${pkg}.${name}`, body!);
    for (const [, name, text] of source.matchAll(/^(?:const |\t)(\w+) += "(\w+)"/gm))
      constants.set(`${pkg}.${name}`, text!);
    for (const [, kind, struct] of source.matchAll(/registry\.Register\("?(\w+)"?,[^]*?return &(\w+)\{/g))
      registered.push([`${pkg}.${kind}`, `${pkg}.${struct}`]);
  }
  const structs: ConfigTypes["structs"] = new Map();

  function fieldsOf(name: string): [string, Field][] {
    const pkg = name.split(".")[0]!;
    const lines = declared.get(name)!.matchAll(/^\t(?:\w+ +)?(\S+) +`.*?yaml:"([^",]*)([^"]*)"(.*)`/gm);
    return [...lines].flatMap(([, type, key, options, tags]): [string, Field][] => {
      if (options!.includes("inline")) return fieldsOf(type!.includes(".") ? type! : `${pkg}.${type}`);
      return key === "-" ? [] : [[key!, { type: typeOf(type!, pkg), replaces: tags!.includes('merge:"replace"') }]];
    });
  }

  function typeOf(written: string, pkg: string): string {
    const [, wrapper, inner] = /^(\*|\[\]|map\[\w+\])(.*)/.exec(written) ?? [];
    if (wrapper) return (wrapper.startsWith("map") ? "{}" : wrapper) + typeOf(inner!, pkg);
    if (/^u?int\d*$/.test(written)) return "int";
    const name = written.includes(".") ? written : `${pkg}.${written}`;
    const [known, body] = [special[written] ?? special[name], declared.get(name)];
    if (known) return known;
    // What other packages declare are enumerations and expressions, and a struct without keys parses a text itself.
    if (!body || body === name || (body.startsWith("struct {\n") && !body.includes('yaml:"'))) return "scalar";
    if (!body.startsWith("struct")) return typeOf(body, name.split(".")[0]!);
    if (!structs.has(name)) structs.set(name, new Map()).set(name, new Map(fieldsOf(name)));
    return name;
  }

  const kinds = registered.map(([kind, struct]) => [constants.get(kind) ?? "v1alpha1", typeOf(struct, "")] as const);
  return { kinds: new Map(kinds), structs };
}
