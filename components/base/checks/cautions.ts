/**
 * What a field's own rule lets through, because a release did, but the program that reads the value refuses or
 * misreads. A caution belongs to the field, so it is a hazard wherever the field is used.
 */
// eslint-disable-next-line no-restricted-imports -- It only reads text, and as strictly as Go does.
import { isIP } from "node:net";
import type Big from "big.js";
import * as z from "zod";
import { MiB, parseQuantity } from "../values/quantity";
import { type Report, show } from "./problems";
import type { HazardRule } from "./rules";
import { leadingZeroProblem } from "./spelt";

export interface Caution {
  readonly rule: HazardRule;
  readonly problem: (text: string) => string | undefined;
  /** One spelling of the value, where it has several. */
  readonly canonical?: (text: string) => string;
}

/** Reports the hazards of a text, for each schema that has cautions. */
export const cautionChecks = z.registry<{ check(text: string, report: Report): void }>();

export const caution = (rule: HazardRule, problem: Caution["problem"]): Caution => ({ rule, problem });

export const numberZero = caution("leading-zero", leadingZeroProblem);

export const versionZero: Caution = {
  rule: "leading-zero",
  problem(text) {
    const mended = text.replace(/(?<=^v?|[.-])0{1,20}(?=\d{1,20}(?:$|[.-]))/g, "");
    if (mended === text) return undefined;
    return `${show(text)} has a leading zero, and no release has such a tag. Write ${mended}.`;
  },
  canonical: (text) => text.replace(/^v/, ""),
};

const endsInNumber = (host: string) => /(?:^|\.)\d+$/.test(host);

export const addressForName = caution("host-form", (text) =>
  endsInNumber(text)
    ? `${show(text)} ends like an IP address, but an Ingress and a resolver need a name here. Give a DNS name.`
    : undefined,
);

export const oddAddress = caution("host-form", (text) =>
  isIP(text)
    ? undefined
    : `${show(text)} is not an address to Go, which Talos is written in. Remove its leading zeros.`,
);

/** Why Go would refuse `host` or `host:port`, or dial another host than a browser does. */
function hostProblem(authority: string): string | undefined {
  const [, bracketed, name = "", port = "1"] = /^(?:\[([^\]]*)\]|([\w.-]+))(?::(\d*))?$/.exec(authority) ?? [];
  const isHost = bracketed === undefined ? name !== "" && (!endsInNumber(name) || isIP(name)) : isIP(bracketed) === 6;
  if (!isHost || name.length > 254) return "a host that is neither a DNS name nor a plainly written address";
  return port === "" || (/^[1-9]/.test(port) && Number(port) < 2 ** 16) ? undefined : "a port that is not 1 to 65535";
}

export const oddHost = caution("host-form", (text) => {
  const problem = text === "*" ? undefined : hostProblem(text.split("/", 1)[0]!);
  return problem && `${show(text)} has ${problem}. Write it like mirror.example.org or 10.0.0.1:5000.`;
});

export const oddUrl = caution("host-form", (text) => {
  const problem = hostProblem(text.split("/", 3)[2] ?? "");
  if (problem)
    return `${show(text)} has ${problem}. Write it like https://mirror.example.org or https://10.0.0.1:5000.`;
  return /%(?![0-9a-f]{2})/i.test(text) ? `${show(text)} has a % that starts no escape. Write it as %25.` : undefined;
});

function ofQuantity(problem: (value: Big, text: string) => string | false): Caution {
  return {
    rule: "quantity-range",
    problem(text) {
      const value = parseQuantity(text);
      return (value && problem(value, show(text))) || undefined;
    },
    canonical: (text) => String(parseQuantity(text)),
  };
}

const pebibyte = MiB.times(2 ** 30);

export const hugeSize = ofQuantity(
  (size, text) => size.gte(pebibyte) && `${text} is more than any machine or disk has. Give less than 1Pi.`,
);

export const finerThanMillicores = ofQuantity(
  (cores, text) =>
    !cores.round(3).eq(cores) && `${text} is finer than Kubernetes counts cores. Give whole millicores, like 250m.`,
);

/** A container's limit below which it cannot start. */
export const limitBelow = (least: string, reason: string): Caution =>
  ofQuantity((limit, text) => limit.lt(parseQuantity(least)!) && `${text} ${reason}. Give at least ${least}.`);
