/** `v1.edp.epam.com`: the Keycloak operator. */

export interface RealmReference {
  readonly kind?: "KeycloakRealm" | "ClusterKeycloakRealm";
  readonly name: string;
}

/** Keycloak's own settings, whose keys the operator passes on unread. */
type Settings = Record<string, string>;

export interface ProtocolMapper {
  readonly name?: string;
  readonly protocol?: string;
  readonly protocolMapper?: string;
  readonly config?: Settings;
}

export interface KeycloakClientScope {
  readonly apiVersion: "v1.edp.epam.com/v1";
  readonly kind: "KeycloakClientScope";
  readonly spec?: {
    readonly realmRef: RealmReference;
    readonly name: string;
    readonly description?: string;
    readonly protocol: string;
    readonly default?: boolean;
    readonly attributes?: Settings;
    readonly protocolMappers?: readonly ProtocolMapper[];
  };
}

export interface KeycloakClient {
  readonly apiVersion: "v1.edp.epam.com/v1";
  readonly kind: "KeycloakClient";
  readonly spec?: {
    readonly realmRef: RealmReference;
    readonly name?: string;
    readonly clientId: string;
    readonly public?: boolean;
    readonly directAccess?: boolean;
    readonly advancedProtocolMappers?: boolean;
    readonly attributes?: Settings;
    readonly defaultClientScopes?: readonly string[];
    readonly redirectUris?: readonly string[];
  };
}
