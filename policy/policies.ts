/** Makes CrossGuard's policies of rules, and makes up for what its stack rules cannot see. It loads no part of Pulumi. */
import type { PolicyConfigSchema } from "@pulumi/policy";
import * as z from "zod";
import { formatPath, isError, Report } from "../components/base/checks/problems";
import { checkShape } from "../components/base/checks/shape";
import type { Data } from "../components/base/values/data";
import type { Catalog } from "../components/model/catalog/resolve";
import { KubeObject, parseType } from "./objects/object";
import { Stack } from "./objects/stack";
import type { Pack } from "./rules";
import { catalogRule, readCatalog } from "./rules/catalog";
import { concerns, messagesAbout, type ObjectRule, type Rule, type StackRule } from "./rules/rule";

export interface Resource {
  readonly type: string;
  readonly urn: string;
  readonly props: Data;
  readonly provider?: { readonly urn: string };
}

/** Gives a resource's properties with secrets revealed, and a marker for each unknown value. */
type ReadProperties = (resource: Resource) => Data;

export type ReportViolation = (message: string, urn?: string) => void;

interface Configured {
  getConfig(): object;
}

/** As much of a CrossGuard policy as these use. */
export interface Policy {
  readonly name: string;
  readonly description: string;
  readonly configSchema: PolicyConfigSchema;
  readonly validateResource?: (args: Resource & Configured, violation: ReportViolation) => void;
  readonly validateStack?: (args: { resources: readonly Resource[] } & Configured, violation: ReportViolation) => void;
}

/** What the rules of one run share. */
class Run {
  catalog?: Catalog;
  /**
   * Stack rules are given outputs: the live object with its defaults and other owners' fields, or in a preview whatever
   * the provider predicts. So the inputs that pass by earlier are kept, and judged in their place.
   */
  private readonly inputs = new Map<string, Resource>();
  private readonly objects = new WeakMap<Resource, KubeObject | undefined>();

  constructor(private readonly read: ReadProperties) {}

  objectOf(resource: Resource): KubeObject | undefined {
    const type = parseType(resource.type);
    return type && new KubeObject(type, this.read(resource), resource.urn, resource.provider?.urn);
  }

  /** Keeps only these four fields, because the callbacks among the arguments would keep the engine's whole request alive. */
  keep({ type, props, urn, provider }: Resource): void {
    this.inputs.set(urn, { type, props, urn, provider });
  }

  stack(resources: readonly Resource[]): Stack {
    const objects = resources.flatMap((outputs) => {
      const resource = this.inputs.get(outputs.urn) ?? outputs;
      if (!this.objects.has(resource)) this.objects.set(resource, this.objectOf(resource));
      return this.objects.get(resource) ?? [];
    });
    return new Stack(objects, this.catalog);
  }
}

/** Without defaults, which the engine would fill in and so make absent config look given. */
function configSchema(settings: z.ZodObject): PolicyConfigSchema {
  const { properties = {} } = z.toJSONSchema(settings, { io: "input", target: "draft-7" });
  const entries = Object.entries(properties).map(([key, schema]) => {
    const { default: _, ...rest } = schema as Data;
    return [key, rest] as const;
  });
  return { properties: Object.fromEntries(entries) };
}

/** Reads a rule's config, with a violation for each fault in it: a misspelt limit must not go unnoticed. */
function readConfig<T>(rule: string, read: (report: Report) => T, violation: ReportViolation): T {
  const report = new Report([], [rule]);
  const config = read(report);
  for (const { path, message } of report.findings.filter(isError))
    violation(`Policy config ${formatPath(path)}: ${message}`);
  return config;
}

function catalogPolicy(run: Run): Policy {
  const { name, description, settings } = catalogRule;
  return {
    name,
    description,
    configSchema: configSchema(settings),
    validateResource: (args) => run.keep(args),
    validateStack(args, violation) {
      run.catalog = readConfig(name, (report) => readCatalog(args.getConfig(), report), violation);
    },
  };
}

const settingsOf = (rule: Rule, config: object, report = new Report()) =>
  checkShape(rule.settings, config, report) ?? rule.settings.parse({});

const checkedSettingsOf = (rule: Rule, config: object, violation: ReportViolation) =>
  readConfig(rule.name, (report) => settingsOf(rule, config, report), violation);

function judgeEach(rule: ObjectRule, run: Run): Policy["validateResource"] {
  let settings: Data | undefined;
  return (args, violation) => {
    // The catalog's policy may be disabled.
    run.keep(args);
    // Every run has this resource once, and first.
    if (args.type === "pulumi:pulumi:Stack") checkedSettingsOf(rule, args.getConfig(), violation);
    const type = parseType(args.type);
    const object = type && concerns(rule, type) ? run.objectOf(args) : undefined;
    if (!object) return;
    const judge = () => rule.judge(object, (settings ??= settingsOf(rule, args.getConfig())));
    for (const message of messagesAbout(object, judge)) violation(message);
  };
}

function judgeTogether(rule: StackRule, run: Run): Policy["validateStack"] {
  return (args, violation) => {
    const settings = checkedSettingsOf(rule, args.getConfig(), violation);
    const stack = run.stack(args.resources);
    for (const object of stack.objects.filter(({ type }) => concerns(rule, type))) {
      for (const message of messagesAbout(object, () => rule.judge(object, stack, settings))) {
        violation(message, object.urn);
      }
    }
  };
}

/** CrossGuard decodes every resource anew for each callback, which is most of a pack's time. So a rule gets only one. */
function policyOf(rule: Rule, run: Run): Policy {
  const head = { name: rule.name, description: rule.description, configSchema: configSchema(rule.settings) };
  return rule.scope === "object"
    ? { ...head, validateResource: judgeEach(rule, run) }
    : { ...head, validateStack: judgeTogether(rule, run) };
}

/** The policies for one run of the engine. The catalog comes first, because they are called in order. */
export function policiesOf({ rules }: Pack, read: ReadProperties): Policy[] {
  const run = new Run(read);
  return [catalogPolicy(run), ...rules.map((rule) => policyOf(rule, run))];
}
