/** Checks a patch's single values. No message quotes a text, which may be a key or a passphrase. */
import type { Report } from "../../base/checks/problems";
import { urlWithPassword } from "../../base/checks/url";
import { isData } from "../../base/values/data";
import { isAddress } from "../../base/values/network";
import type { Leaf } from "./types";

const placeholder = /<(secret|run-time):/;

/** For keys as well as values. */
export function checkText(text: string, report: Report): void {
  if (placeholder.test(text)) {
    const message =
      "<secret:…> and <run-time:…> are how `render` shows our own values, and a patch cannot refer to them.";
    report.error("patch", `${message} Write the value itself.`);
  } else if (urlWithPassword.test(text)) {
    const remedy = "For a proxy, name a Secret in proxy.credentials. Otherwise remove it.";
    report.error("patch-guarded", `This holds a URL with a password, which would be in clear in the file. ${remedy}`);
  }
}

const isPrefix = (text: string) => /\/\d{1,3}$/.test(text) && isAddress(text.replace(/\/\d+$/, ""));

const formats: Partial<Record<Leaf, readonly [test: (text: string) => boolean, expected: string]>> = {
  duration: [(text) => /^(0|((\d+\.)?\d+(ns|us|µs|ms|s|m|h))+)$/.test(text), "a duration. Write it like 90s or 1h30m"],
  address: [isAddress, "an IP address. Write it like 10.0.0.1"],
  prefix: [isPrefix, "an address with a prefix. Write it like 10.0.0.0/24"],
  base64: [(text) => /^[A-Za-z0-9+/\n]*={0,2}\n?$/.test(text), "base64. Encode it"],
};

export const shapeOf = (value: unknown): string =>
  Array.isArray(value) ? "a list" : isData(value) ? "a map" : typeof value === "string" ? "text" : String(value);

/** The value in the type that Talos wants. Undefined once it has been refused. */
export function readLeaf(value: unknown, type: Leaf, report: Report): unknown {
  const refuse = (expected: string) =>
    void report.error("type", `This is ${shapeOf(value)}, and Talos wants ${expected}.`);
  if (typeof value !== "string" && typeof value !== "number" && typeof value !== "boolean")
    return refuse("a single value here. Write one");
  if (typeof value === "number" && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER))
    return void report.error("value", "This number cannot be passed on exactly. Put it in quotes.");
  const text = String(value);
  checkText(text, report);
  switch (type) {
    case "any":
    case "scalar":
    case "whole":
      return value;
    case "bool":
      return /^(true|false)$/.test(text) ? text === "true" : refuse("a switch. Write true or false");
    case "int":
      if (!/^(0|[1-9]\d{0,14})$/.test(text)) return refuse("a whole number. Write it in digits, without quotes");
      if (report.path.at(-1) === "permissions" && /^[67][0-7]{2}$/.test(text))
        report.warn("patch", `${text} is decimal, and so not the mode that it looks like. Write 0o${text}.`);
      return Number(text);
    case "number":
      return typeof value === "number" ? value : refuse("a number. Write it in digits");
    default:
      return formats[type]?.[0](text) === false ? refuse(formats[type][1]) : text;
  }
}
