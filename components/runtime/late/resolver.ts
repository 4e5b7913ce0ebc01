/** Resolves the arguments of a component that takes Outputs. */
import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { isError, type Path, type Remark, type Screen } from "../../base/checks/problems";
import type { Manifest } from "../../base/kubernetes/manifest";
import { checkArguments, failProgram, InvalidInput, readPatchFiles, Refusal, screened, tried } from "../arguments";
import { awaitedDeclaration } from "../component";
import { Pending } from "../pending";
import { asSecret, asUnknown, Masks } from "./masks";
import type { ArgumentKind } from "./rules";
import { findLate, replacedAt, type SettledArgument, settleLate } from "./values";

export interface Taken<Resolved> {
  readonly given: Pending<Resolved>;
  /** The options for the component. It depends on whatever its Outputs do. */
  readonly options: pulumi.ComponentResourceOptions;
  /** Whether a parent has resolved the arguments. */
  readonly isPart: boolean;
}

interface Traits<Resolved> {
  /** The component's name in messages. */
  readonly title: string;
  readonly kind: ArgumentKind;
  /** The objects that the component would declare. */
  objects(resolved: Resolved): Manifest[];
}

const withheld =
  "A secret argument causes this finding, so its text is not shown. Try a harmless value of the same form to see it.";

const isUnknown = ({ isKnown }: SettledArgument) => !isKnown;
const isKnownSecret = ({ isKnown, isSecret }: SettledArgument) => isKnown && isSecret;

/** The arguments with plain values only. @param isVaried Picks those that get a sample in place of their usual value. */
function plain<Args>(args: Args, all: readonly SettledArgument[], isVaried?: typeof isUnknown): Args {
  return all.reduce((whole, argument) => {
    const { samples } = argument.rule;
    const usual = argument.isKnown ? argument.value : samples[0];
    const value = isVaried?.(argument) ? (samples.find((sample) => !isDeepStrictEqual(sample, usual)) ?? usual) : usual;
    return replacedAt(whole, argument.path, value);
  }, args);
}

/** Findings are about the merged tenant, whichever class gave the value. */
function isInside(finding: Path, argument: Path): boolean {
  const path = argument[0] === "classes" ? argument.slice(2) : argument;
  return path.every((key, i) => finding[i] === key);
}

const isAmong = (findings: readonly Remark[], { rule, path, message }: Remark) =>
  findings.some((other) => isDeepStrictEqual([other.rule, other.path, other.message], [rule, path, message]));

export class LateResolver<Args extends object, Resolved extends object> {
  private readonly given = new WeakMap<object, Pending<Resolved>>();

  constructor(
    private readonly check: (name: string, args: Args) => Resolved,
    private readonly traits: Traits<Resolved>,
  ) {}

  /** What a parent passes to the constructor in place of arguments, having resolved them already. */
  from(resolved: Resolved | Pending<Resolved>): Args {
    const key = {} as Args;
    this.given.set(key, resolved instanceof Pending ? resolved : Pending.of(resolved));
    return key;
  }

  /** @throws InvalidInput if the arguments are all plain, and bad. Otherwise bad ones fail the program later. */
  take(name: string, inputs: object, options: pulumi.ComponentResourceOptions): Taken<Resolved> {
    const ready = this.given.get(inputs);
    if (ready) return { given: ready, options, isPart: true };
    const args = readPatchFiles(`${this.traits.title} ${name}`, inputs as Args);
    const late = findLate(this.traits.kind, args);
    const awaited = Object.values(args).flatMap((value) => awaitedDeclaration(value) ?? []);
    if (late.length + awaited.length === 0)
      return { given: Pending.of(this.check(name, args)), options, isPart: false };

    const [given, masks] = [new Pending<Resolved>(), new Masks()];
    void Promise.all([Promise.all(late.map(settleLate)), ...awaited])
      .then(([settled]) => given.give(this.resolveSettled(name, args, settled, masks)))
      .catch((error: unknown) => (error instanceof Refusal ? failProgram(error) : Promise.reject(error as Error)));
    // An Output in `dependsOn` stands for the resources behind it too.
    const dependsOn = pulumi.all(late.map(({ output }) => output)).apply((): pulumi.Resource[] => []);
    const own = {
      transformations: [masks.transformation, ...(options.transformations ?? [])],
      dependsOn: [options.dependsOn ?? [], dependsOn].flat() as pulumi.Input<pulumi.Resource>[],
    };
    return { given, options: { ...options, ...own }, isPart: false };
  }

  /**
   * The arguments resolved at once, with a sample for each Output. That tells which resources there will be.
   * Undefined if there is no Output.
   * @throws InvalidInput with the errors that no value of those Outputs would mend.
   */
  outline(name: string, inputs: object): Resolved | undefined {
    const args = readPatchFiles(`${this.traits.title} ${name}`, inputs as Args);
    const unknowns = findLate(this.traits.kind, args).map((late) => ({ ...late, isKnown: false, isSecret: false }));
    if (unknowns.length === 0) return undefined;
    const { screen } = this.vary(name, args, unknowns);
    const onlyErrors: Screen = (remark) => (isError(remark) ? screen(remark) : undefined);
    return screened(onlyErrors, () => this.check(name, plain(args, unknowns)));
  }

  /** Checks with other values for the unknown arguments, and then for the secret ones, to see what each decides. */
  private vary(name: string, args: Args, all: readonly SettledArgument[]) {
    const varying = (pick: typeof isUnknown) =>
      all.some(pick) ? tried(() => this.check(name, plain(args, all, pick))) : undefined;
    const [unknowns, secrets] = [varying(isUnknown), varying(isKnownSecret)];
    const screen: Screen = (remark) => {
      if (unknowns && !isAmong(unknowns.findings, remark)) return undefined;
      if (all.some((argument) => isUnknown(argument) && isInside(remark.path, argument.path))) return undefined;
      if (!secrets || isAmong(secrets.findings, remark)) return remark;
      // Below the argument, the path is made of the secret's own keys.
      const own = all.find((argument) => isKnownSecret(argument) && isInside(remark.path, argument.path));
      return {
        ...remark,
        path: own?.path[0] === "classes" ? own.path.slice(2) : (own ?? remark).path,
        message: withheld,
      };
    };
    return { unknowns, secrets, screen };
  }

  private resolveSettled(name: string, args: Args, all: readonly SettledArgument[], masks: Masks): Resolved {
    const subject = `${this.traits.title} ${name}`;
    checkArguments(subject, (report) => {
      for (const { path, rule, isKnown, isSecret } of all) {
        const at = report.at(...path);
        if (isSecret && !rule.maybeSecret) at.error("secret-value", exposed);
        else if (!isKnown && !pulumi.runtime.isDryRun()) at.error("unknown-value", neverKnown);
        else if (!isKnown) at.warn("unknown-value", `In ${subject}, ${unknownYet}`);
      }
    });
    try {
      const { unknowns, secrets, screen } = this.vary(name, args, all);
      const resolved = screened(screen, () => this.check(name, plain(args, all)));
      const objects = (unknowns ?? secrets) ? this.traits.objects(resolved) : [];
      if (secrets) masks.add(objects, this.traits.objects(secrets.result), asSecret);
      if (unknowns) masks.add(objects, this.traits.objects(unknowns.result), asUnknown);
      return resolved;
    } catch (error) {
      // The faults of a class are found apart from the screen.
      const mayQuote = all.some((argument) => isKnownSecret(argument) && argument.path[0] === "classes");
      if (!(mayQuote && error instanceof InvalidInput)) throw error;
      throw new InvalidInput(
        subject,
        error.problems.map((problem) => ({ ...problem, message: withheld })),
      );
    }
  }
}

const exposed =
  "This value is a secret, but it goes into names, saved values or messages, where it would be in clear. If it is not " +
  "sensitive, pass it through pulumi.unsecret.";

const neverKnown =
  "This value is still unknown, because the update leaves out the resource behind it. Run an update that includes it.";

const unknownYet = "this value is unknown until the update, and is checked then.";
