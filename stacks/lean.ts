/**
 * Turns off work that Pulumi's SDK does for each resource only in case someone debugs it. This affects the whole process,
 * so no component imports it. `TALOS_FLEET_DEBUG` leaves the SDK as it is.
 */
import * as log from "@pulumi/pulumi/log";
import { deferSerialiser } from "../components/runtime/lean-sdk";

/** The SDK formats one for each of its promises, and one for each resource, which every checkpoint stores again. */
function skipStackTraces(): void {
  Error.stackTraceLimit = 0;
  Error.prepareStackTrace = (error) => String(error);
}

/** The SDK sends the engine three of these for each resource, each in a call that waits for the one before. */
function skipRegistrationLogs(): void {
  const { debug } = log;
  const quiet: typeof debug = (message, ...rest) =>
    /^Register(ing resource|Resource)/.test(message) ? Promise.resolve() : debug(message, ...rest);
  Object.assign(log, { debug: quiet });
}

if (!process.env.TALOS_FLEET_DEBUG) {
  skipStackTraces();
  skipRegistrationLogs();
  deferSerialiser();
}
