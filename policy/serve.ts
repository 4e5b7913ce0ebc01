import { PolicyPack } from "@pulumi/policy";
import { type PackName, packTitle } from "./config";
import { packArguments } from "./pack";
import { packs } from "./rules";

/** Starts the server that the engine talks to. A process can serve one pack. */
export function servePack(name: PackName): void {
  new PolicyPack(packTitle(name), packArguments(packs[name]));
}
