import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";

/** The values that upstream's results were made with. */
export const standIns = {
  tokens: {
    token: `talos0.${"t".repeat(16)}`,
    bootstrapToken: `boot00.${"b".repeat(16)}`,
    clusterId: "I".repeat(32),
    clusterSecret: "S".repeat(32),
  },
  join: {
    apiAddress: "10.96.40.7",
    resolver: "10.96.0.10",
    talosCa: btoa("talos-ca-certificate"),
    kubernetesCa: btoa("kubernetes-ca-certificate"),
  },
};

/** Each case, with `expected` or `refusal`. */
export function readCases(folder) {
  const read = (name, file) =>
    existsSync(join(folder, name, file)) ? load(readFileSync(join(folder, name, file), "utf8")) : undefined;
  return readdirSync(folder)
    .filter((name) => existsSync(join(folder, name, "input.yaml")))
    .map((name) => ({
      name,
      fleetPath: join(folder, name, "fleet.yaml"),
      fleet: read(name, "fleet.yaml"),
      input: read(name, "input.yaml"),
      expected: read(name, "expected.json"),
      refusal: read(name, "refusal.json"),
    }));
}
