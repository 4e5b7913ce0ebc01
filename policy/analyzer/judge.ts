/** Several packs as one analyzer, for one run of the engine. It decodes a resource at most once for all their rules. */
import { type Data, dig } from "../../components/base/values/data";
import { type ConfiguredPack, packTitle, ruleId } from "../config";
import { type Policy, policiesOf, type ReportViolation, type Resource } from "../policies";
import { packs } from "../rules";
import { type Diagnostic, levels, type Messages, readProperties, writeProperties } from "./wire";

interface Entry {
  readonly id: string;
  readonly pack: string;
  readonly policy: Policy;
  level: number;
  settings: Data;
}

/** The engine's `all` would reach across the packs, so each pack's own is given as its policies' default. */
function defaultLevel({ name, config }: ConfiguredPack): number {
  const all = dig(config, "all", "enforcementLevel") ?? dig(config, "all");
  return levels.indexOf(levels.find((level) => level === all) ?? packs[name].level);
}

export class Judge {
  private readonly entries: Entry[];

  constructor(given: readonly ConfiguredPack[]) {
    this.entries = given.flatMap((pack) =>
      policiesOf(packs[pack.name], ({ props }) => props).map((policy) => ({
        id: ruleId(pack.name, policy.name),
        pack: packTitle(pack.name),
        policy,
        level: defaultLevel(pack),
        settings: {},
      })),
    );
  }

  info(): Messages["Info"] {
    const policies = this.entries.map(({ id, level, policy }) => ({
      name: id,
      enforcementLevel: level,
      configSchema: { properties: writeProperties(policy.configSchema.properties) },
    }));
    return { name: "talos-fleet", policies, supportsConfig: true };
  }

  /** Takes the config back from the engine, which has checked it against the policies' schemas. */
  configure({ policyConfig }: Messages["Config"]): void {
    for (const entry of this.entries) {
      const config = policyConfig[entry.id];
      if (!config) throw new Error(`The engine gave no config for ${entry.id}.`);
      entry.level = config.enforcementLevel;
      entry.settings = readProperties(config.properties);
    }
  }

  analyze(request: Messages["Resource"]): Messages["Verdict"] {
    const resource = resourceOf(request);
    const { type, urn, provider } = resource;
    const props = type.startsWith("kubernetes:") ? resource.props : {};
    return this.verdict(({ policy, settings }, violation) =>
      policy.validateResource?.({ type, urn, provider, props, getConfig: () => settings }, violation),
    );
  }

  analyzeStack(request: Messages["Resources"]): Messages["Verdict"] {
    const resources = request.resources.map(resourceOf);
    return this.verdict(({ policy, settings }, violation) =>
      policy.validateStack?.({ resources, getConfig: () => settings }, violation),
    );
  }

  /** At the level `remediate` the engine takes a violation for a mandatory one. */
  private verdict(call: (entry: Entry, violation: ReportViolation) => void): Messages["Verdict"] {
    const diagnostics: Diagnostic[] = [];
    for (const entry of this.entries.filter(({ level }) => levels[level] !== "disabled")) {
      const { name: policyName, description } = entry.policy;
      const head = { policyName, policyPackName: entry.pack, description, enforcementLevel: entry.level };
      call(entry, (message, urn) => diagnostics.push({ ...head, message: `${description}\n${message}`, urn }));
    }
    return { diagnostics };
  }
}

function resourceOf({ type, urn, provider, properties }: Messages["Resource"]): Resource {
  let props: Data | undefined;
  return {
    type,
    urn,
    provider: provider ?? undefined,
    get props() {
      return (props ??= readProperties(properties));
    },
  };
}
