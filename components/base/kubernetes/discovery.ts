/** What an API server says about itself. */
import type { APIGroupList, APIResourceList } from "kubernetes-types/meta/v1";
import type { Info } from "kubernetes-types/version";

/** The last form is `/apis/<group>/<version>`. */
export type DiscoveryPath = "/version" | "/apis" | `/apis/${string}`;

/** The answer to a GET of that path. */
export type Discovered<Path extends DiscoveryPath> = Path extends "/version"
  ? Info
  : Path extends "/apis"
    ? APIGroupList
    : APIResourceList;
