/** What lets a component exist, and be used, before its children do. */
import * as pulumi from "@pulumi/pulumi";
import { notYetKnown } from "./late/rules";
import type { Pending } from "./pending";
import { shareProviders, unknown } from "./sdk";

const declarations = new WeakMap<object, Pending<unknown>>();

/** Ends once the component has made its children. Undefined if it has, or if the value is no component. */
export function awaitedDeclaration(value: unknown): Promise<unknown> | undefined {
  const declaration = declarations.get(value as object);
  return declaration?.now === undefined ? declaration?.promise() : undefined;
}

/**
 * A program may export a component, and Pulumi then writes all that its properties lead to into state, in clear unless it
 * is a secret Output. So whatever else a component keeps goes into a `#private` field.
 */
export abstract class Component extends pulumi.ComponentResource {
  /** Whatever depends on a component waits for this before it looks for the component's children. */
  protected override async initialize(): Promise<void> {
    // The SDK calls this before the constructor has gone on.
    await Promise.resolve();
    await awaitedDeclaration(this);
  }
}

/** Registers nothing. It has the URN and the ID of a resource that is made later, and so serves in `dependsOn`. */
class ComingResource extends pulumi.CustomResource {
  constructor(component: Component, resource: Promise<pulumi.CustomResource>) {
    super("", "", {}, {}, true);
    shareProviders(component, this);
    Object.assign(this, {
      urn: pulumi.output(resource.then(({ urn }) => urn)),
      id: pulumi.output(resource.then(({ id }) => id)),
    });
  }
}

/** The members of a component, taken from what it has made or will make. */
export class Members<Made extends object> {
  constructor(
    private readonly component: Component,
    private readonly made: Pending<Made>,
  ) {
    declarations.set(component, made);
  }

  /** For other components, which are declared only after this one. */
  get declared(): Made {
    return this.made.now!;
  }

  resource(pick: (made: Made) => pulumi.CustomResource): pulumi.CustomResource {
    return this.made.now ? pick(this.made.now) : new ComingResource(this.component, this.made.promise().then(pick));
  }

  output<T>(pick: (made: Made) => pulumi.Output<T>): pulumi.Output<T> {
    if (this.made.now) return pick(this.made.now);
    const output = pulumi.output(this.made.promise().then(pick)) as pulumi.Output<T>;
    const isGuess = (value: T) => pulumi.runtime.isDryRun() && String(value).includes(notYetKnown);
    return output.apply<T>((value) => (isGuess(value) ? unknown : value));
  }
}
