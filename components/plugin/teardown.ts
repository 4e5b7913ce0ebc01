import * as pulumi from "@pulumi/pulumi";
import { enableTeardown } from "../resources/teardown";
import { providerOf } from "../runtime/connection";
import { registrationOf } from "../runtime/sdk";
import { tokenOf } from "./types";

/** `enableTeardown` for other languages. The engine starts the plugin only for a program that declares a component. */
export class Teardown extends pulumi.ComponentResource {
  constructor(name: string, _args: object, opts: pulumi.ComponentResourceOptions) {
    super(tokenOf("Teardown"), name, {}, opts);
    // Nothing else waits for the hooks, and the engine begins to delete as soon as the program has ended.
    const done = pulumi.runtime.rpcKeepAlive();
    void registrationOf(enableTeardown(providerOf(this))).finally(done);
  }
}
