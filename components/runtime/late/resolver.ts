/** Turns a component's arguments, which may hold Outputs, into the checked values that it is built from. */
import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { isError, type Path, type Remark, type Screen } from "../../base/checks/problems";
import type { Manifest } from "../../base/kubernetes/manifest";
import { dig } from "../../base/values/data";
import { Checker, failProgram, InvalidInput, readPatchFiles, Refusal } from "../arguments";
import { awaitedDeclaration } from "../component";
import { Pending } from "../pending";
import { asSecret, asUnknown, Masks } from "./masks";
import type { ArgumentKind } from "./rules";
import { findLate, isDeferred, type LateArgument, replacedAt, type SettledArgument, settleLate } from "./values";

export interface Taken<Resolved> {
  readonly given: Pending<Resolved>;
  /** The options for the component. It depends on whatever its Outputs do. */
  readonly options: pulumi.ComponentResourceOptions;
  /** While `given` is pending, the arguments resolved with a sample for each Output, if the traits ask for that. */
  readonly outline?: Resolved;
  /** Whether a parent has resolved the arguments. */
  readonly isPart: boolean;
}

interface Traits<Resolved> {
  /** The component's name in messages. */
  readonly title: string;
  readonly kind: ArgumentKind;
  /** Whether it must know at once which resources there will be. Errors that no Output could mend are then thrown. */
  readonly needsOutline?: boolean;
  /** The objects that the component would declare, if an Output can reach any. */
  readonly objects?: (resolved: Resolved) => Manifest[];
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

export class ArgumentResolver<Args extends object, Resolved extends object> {
  private readonly given = new WeakMap<object, Pending<Resolved>>();

  constructor(
    private readonly check: (args: Args, checker: Checker) => Resolved,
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
    const { subject, args, late } = this.read(name, inputs);
    const awaited = Object.values(args).flatMap((value) => awaitedDeclaration(value) ?? []);
    if (late.length + awaited.length === 0)
      return { given: Pending.of(this.check(args, new Checker(subject))), options, isPart: false };

    // The warnings are logged later, when the real values are checked.
    const outline = this.traits.needsOutline ? this.resolveSampled(subject, args, late, isError) : undefined;
    const [given, masks] = [new Pending<Resolved>(), new Masks()];
    void Promise.all([Promise.all(late.map(settleLate)), ...awaited])
      .then(([settled]) => given.give(this.resolveSettled(subject, args, settled, masks)))
      .catch((error: unknown) => (error instanceof Refusal ? failProgram(error) : Promise.reject(error as Error)));
    // An Output in `dependsOn` stands for the resources behind it too.
    const dependsOn = pulumi.all(late.map(({ output }) => output)).apply((): pulumi.Resource[] => []);
    const own = {
      transformations: [masks.transformation, ...(options.transformations ?? [])],
      dependsOn: [options.dependsOn ?? [], dependsOn].flat() as pulumi.Input<pulumi.Resource>[],
    };
    return { given, options: { ...options, ...own }, outline, isPart: false };
  }

  /**
   * For a component whose objects depend on none of the values that may be Outputs. It neither waits for them nor checks
   * them.
   */
  takeAtOnce(name: string, inputs: object): Resolved {
    const ready = this.given.get(inputs)?.now;
    if (ready) return ready;
    const { subject, args, late } = this.read(name, inputs);
    return this.resolveSampled(subject, args, late);
  }

  private read(name: string, inputs: object = {}) {
    const subject = `${this.traits.title} ${name}`;
    // These are taken apart before any schema sees them, and an Output seems to have every key.
    new Checker(subject).run((report) => {
      for (const path of [[], ["platform"], ["classes"]])
        if (isDeferred(dig(inputs, ...path))) report.at(...path).error("plain-value", wholeOutput);
    });
    const args = readPatchFiles(subject, inputs as Args);
    return { subject, args, late: findLate(this.traits.kind, args) };
  }

  /** Takes a sample for each Output, and drops the findings that depend on one. */
  private resolveSampled(subject: string, args: Args, late: readonly LateArgument[], heeds?: typeof isError): Resolved {
    const unknowns = late.map((argument) => ({ ...argument, isKnown: false, isSecret: false }));
    const { screen } = this.vary(subject, args, unknowns);
    return this.check(plain(args, unknowns), new Checker(subject, { screen, heeds }));
  }

  /** Checks with other values for the unknown arguments, and then for the secret ones, to see what each decides. */
  private vary(subject: string, args: Args, all: readonly SettledArgument[]) {
    const varying = (pick: typeof isUnknown) => {
      if (!all.some(pick)) return undefined;
      const silent = new Checker(subject, { heeds: () => false });
      return { result: this.check(plain(args, all, pick), silent), findings: silent.findings };
    };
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

  private resolveSettled(subject: string, args: Args, all: readonly SettledArgument[], masks: Masks): Resolved {
    new Checker(subject).run((report) => {
      for (const { path, rule, isKnown, isSecret } of all) {
        const at = report.at(...path);
        if (isSecret && !rule.maybeSecret) at.error("secret-value", exposed);
        else if (!isKnown && !pulumi.runtime.isDryRun()) at.error("unknown-value", neverKnown);
        else if (!isKnown) at.warn("unknown-value", `In ${subject}, ${unknownYet}`);
      }
    });
    try {
      const { unknowns, secrets, screen } = this.vary(subject, args, all);
      const resolved = this.check(plain(args, all), new Checker(subject, { screen }));
      const { objects } = this.traits;
      if (objects && secrets) masks.add(objects(resolved), objects(secrets.result), asSecret);
      if (objects && unknowns) masks.add(objects(resolved), objects(unknowns.result), asUnknown);
      return resolved;
    } catch (error) {
      // The faults of a class do not pass through the screen, so their messages could quote a secret.
      const mayQuote = all.some((argument) => isKnownSecret(argument) && argument.path[0] === "classes");
      if (!(mayQuote && error instanceof InvalidInput)) throw error;
      throw new InvalidInput(
        subject,
        error.problems.map((problem) => ({ ...problem, message: withheld })),
      );
    }
  }
}

const wholeOutput =
  "This is an Output or a promise as a whole, but some of its keys decide which resources there are. Write the keys " +
  "out, and pass an Output for each one that takes it.";

const exposed =
  "This value is a secret, but it goes into names, saved values or messages, where it would be in clear. If it is not " +
  "sensitive, pass it through pulumi.unsecret.";

const neverKnown =
  "This value is still unknown, because the update leaves out the resource behind it. Run an update that includes it.";

const unknownYet = "this value is unknown until the update, and is checked then.";
