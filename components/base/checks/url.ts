import { show } from "./problems";

/** Finds one anywhere in a text. `$(NAME)` and `${NAME}` stand for a password and are none. */
export const urlWithPassword = /:\/\/[^\s/:@"']*:(?!\$[({])[^\s/@"']+@[\w[]/;

/** Why a URL may not be written into an object that others can read. The message never quotes the credential. */
export function urlCredentialProblem(text: string): string | undefined {
  const url = URL.parse(text);
  const hasUser = url?.host ? url.username !== "" || url.password !== "" : /@(?!sha256:)/.test(text);
  if (!hasUser && !text.includes("?")) return undefined;
  return (
    `${show(text)} has ${hasUser ? "a user name or password" : "a query string"}, which everyone who can read the ` +
    "namespace would see. Remove it, and let the server admit the cluster by its address or from a Secret."
  );
}

export function httpUrlProblem(text: string): string | undefined {
  const plain = /^https?:\/\/[^/\s]/.test(text) && /^[\x21-\x7e]+$/.test(text) && !/[#\\"<>`]/.test(text);
  return (
    urlCredentialProblem(text) ??
    (plain && URL.parse(text)?.hostname
      ? undefined
      : `${show(text)} is not a plain http(s) URL. Write it like https://mirror.example.org/path.`)
  );
}

export const withoutTrailingSlash = (text: string): string => text.replace(/(?<!\/)\/+$/, "");
