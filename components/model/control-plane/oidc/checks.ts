import { load } from "js-yaml";
import { type Report, show } from "../../../base/checks/problems";
import { dig, repeats } from "../../../base/values/data";
import type { Platform } from "../../platform/resolve";
import type { OidcSettings } from "./schema";

function isAuthenticationConfig(text: string): boolean {
  try {
    return dig(load(text), "kind") === "AuthenticationConfiguration";
  } catch {
    // The parser's error is dropped, because it quotes the text, which may hold a credential.
    return false;
  }
}

function checkCustomConfig({ config, secretRef }: OidcSettings["customConfig"], report: Report): void {
  if (Boolean(config) === Boolean(secretRef.name)) {
    const found = config ? "both config and secretRef.name are" : "neither config nor secretRef.name is";
    report.error("oidc-config", `The mode is CustomConfig and ${found} set. Set exactly one.`);
  } else if (config && !isAuthenticationConfig(config)) {
    report
      .at("config")
      .error(
        "oidc-config",
        "The text would stop the API server. Give one YAML document with kind: AuthenticationConfiguration.",
      );
  }
}

function systemProblem(platform: Platform, host: string | undefined): string | undefined {
  if (!platform.profile.hasKeycloak) {
    return `"System" needs Cozystack's Keycloak, which the ${platform.profile.name} profile lacks. Use CustomConfig.`;
  }
  if (!platform.oidc) return `"System" needs a platform with OIDC. Set platform.oidc.rootHost, or use CustomConfig.`;
  return host ? undefined : `"System" needs a public name for the tenant's API. Set host or platform.host.`;
}

export function checkOidc(oidc: OidcSettings, platform: Platform, host: string | undefined, report: Report): void {
  if (oidc.mode === "None") return;
  if (oidc.mode === "System") report.at("mode").error("oidc-unavailable", systemProblem(platform, host));
  else checkCustomConfig(oidc.customConfig, report.at("customConfig"));
  for (const i of repeats(oidc.users, ({ email }) => email)) {
    report.at("users", i, "email").error("duplicate", `${show(oidc.users[i]!.email)} is listed twice. Keep one role.`);
  }
}
