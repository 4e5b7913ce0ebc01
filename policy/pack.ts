/** Joins rules to CrossGuard, and makes up for what its stack rules cannot see. */
import {
  type PolicyConfigSchema,
  type PolicyPackArgs,
  type ReportViolation,
  type ResourceValidation,
  type ResourceValidationArgs,
  type ResourceValidationPolicy,
  type StackValidation,
  type StackValidationPolicy,
  UnknownValueError,
} from "@pulumi/policy";
import * as z from "zod";
import type { Catalog } from "../components/model/catalog/resolve";
import { formatPath, isError, Report } from "../components/base/checks/problems";
import { checkShape } from "../components/base/checks/shape";
import type { Data } from "../components/base/values/data";
import { unknown } from "./objects/field";
import { KubeObject, parseType } from "./objects/object";
import { Stack } from "./objects/stack";
import type { Pack } from "./rules";
import { catalogRule, readCatalog } from "./rules/catalog";
import { concerns, messagesAbout, type ObjectRule, type Rule, type StackRule } from "./rules/rule";

type Resource = Pick<ResourceValidationArgs, "type" | "props" | "urn" | "provider">;

/** A copy of the engine's properties with a marker for each unknown value. Left to throw, one would pass the rule. */
function marked(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const child = (key: string) => {
    try {
      return marked((value as Data)[key]);
    } catch (error) {
      if (error instanceof UnknownValueError) return unknown;
      throw error;
    }
  };
  const keys = Object.keys(value);
  return Array.isArray(value) ? keys.map(child) : Object.fromEntries(keys.map((key) => [key, child(key)]));
}

function objectOf({ type: token, props, urn, provider }: Resource): KubeObject | undefined {
  const type = parseType(token);
  return type && new KubeObject(type, marked(props) as Data, urn, provider?.urn);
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

  /** It copies the fields, as the callbacks among the arguments hold on to the engine's whole request. */
  keep({ type, props, urn, provider }: Resource): void {
    this.inputs.set(urn, { type, props, urn, provider });
  }

  stack(resources: readonly Resource[]): Stack {
    const objects = resources.flatMap((outputs) => {
      const resource = this.inputs.get(outputs.urn) ?? outputs;
      if (!this.objects.has(resource)) this.objects.set(resource, objectOf(resource));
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

function catalogPolicy(run: Run): ResourceValidationPolicy & StackValidationPolicy {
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

function judgeEach(rule: ObjectRule, run: Run): ResourceValidation {
  return (args, violation) => {
    // The catalog's policy may be disabled.
    run.keep(args);
    // Every run has this resource once, and first.
    if (args.type === "pulumi:pulumi:Stack") checkedSettingsOf(rule, args.getConfig(), violation);
    const type = parseType(args.type);
    const object = type && concerns(rule, type) ? objectOf(args) : undefined;
    if (!object) return;
    const settings = settingsOf(rule, args.getConfig());
    for (const message of messagesAbout(object, () => rule.judge(object, settings))) violation(message);
  };
}

function judgeTogether(rule: StackRule, run: Run): StackValidation {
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
function policyOf(rule: Rule, run: Run): ResourceValidationPolicy | StackValidationPolicy {
  const head = { name: rule.name, description: rule.description, configSchema: configSchema(rule.settings) };
  return rule.scope === "object"
    ? { ...head, validateResource: judgeEach(rule, run) }
    : { ...head, validateStack: judgeTogether(rule, run) };
}

/** The arguments of a `PolicyPack`. The catalog comes first, because the engine runs policies in order. */
export function packArguments({ level, rules }: Pack): PolicyPackArgs {
  const run = new Run();
  return { enforcementLevel: level, policies: [catalogPolicy(run), ...rules.map((rule) => policyOf(rule, run))] };
}
