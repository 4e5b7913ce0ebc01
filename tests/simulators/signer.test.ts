import assert from "node:assert/strict";
import { joinPlaceholders } from "../../components/model/identity/join";
import { tokenPlaceholders } from "../../components/model/identity/tokens";
import { machineConfigText } from "../../components/model/pool/machine-config";
import { issue } from "../../sandbox/certificates";
import { secret, toBase64 } from "../../sandbox/kube/objects";
import { certificates, identityIn, issuers } from "../../sandbox/simulators/cert-manager";
import { parseMachineConfig, signerRefusal } from "../../sandbox/simulators/join";
import { Pods } from "../../sandbox/simulators/kamaji-pods";
import { kamajiControlPlanes } from "../../sandbox/simulators/kamaji-provider";
import { fleetOf, poolFleet, render, resolved } from "../support/fleets";
import { worldOf } from "./world";

const apiAddress = "10.96.0.7";

describe("the simulated signer and worker", () => {
  let world, pods, service;
  const plane = () => world.one("TenantControlPlane");
  const deployment = () => plane().spec.controlPlane.deployment;
  async function rollOut(stalled = false) {
    await pods.deploy(plane(), world.store);
    pods.follow(world.one("Deployment", "acme"), world.store, stalled);
    return pods.report(world.one("Deployment", "acme"), world.store);
  }
  const restart = (stalled = false) => {
    deployment().podAdditionalMetadata = { annotations: { restarted: "1" } };
    return rollOut(stalled);
  };
  const setSecret = (name, values) => world.store.ensure(secret({ namespace: "tenant-acme", name }, values));
  const editCertificate = (spec) =>
    world.store.patch(world.one("Certificate", "tls-cert"), { spec }).then(() => world.run(certificates));

  function refusalOf(version) {
    const [pool] = resolved(poolFleet({ talos: { version } }, {}, { version: "v1.32" })).tenants[0].tenant.pools;
    const join = { ...joinPlaceholders, apiAddress, talosCa: world.one("Secret", "talos-ca").data["tls.crt"] };
    const config = parseMachineConfig(machineConfigText(pool, { ...tokenPlaceholders, token: "first" }, join));
    return signerRefusal(config, pods.running?.signer, service) ?? "joins";
  }

  beforeEach(async () => {
    world = worldOf([...render(fleetOf()), { kind: "DataStore", metadata: { name: "tenant-root" } }]);
    world.one("KamajiControlPlane").metadata.ownerReferences = [{ kind: "Cluster", name: "acme" }];
    await setSecret("acme-talos-secrets", { token: "first" });
    await setSecret("acme-ca", { "ca.crt": "unread", "ca.key": "unread" });
    await setSecret("acme-front-proxy-ca-certificate", { "front-proxy-ca.crt": "unread" });
    await setSecret("acme-sa-certificate", { "sa.key": "unread" });
    await setSecret("acme-datastore-certificate", {
      "ca.crt": "unread",
      "server.crt": "unread",
      "server.key": "unread",
    });
    await world.run(certificates, issuers, certificates, kamajiControlPlanes);
    service = { spec: { clusterIP: apiAddress, ports: plane().spec.controlPlane.service.additionalPorts } };
    pods = new Pods();
    assert.equal(await rollOut(), true);
  });

  it("need the address in the certificate before Talos v1.12.3, and only the name after", () => {
    for (const version of ["v1.9.6", "v1.12.2", "v1.13.0-alpha.0"])
      assert.match(refusalOf(version), /not valid for 10\.96\.0\.7/);
    for (const version of ["v1.12.3", "v1.13.6"]) assert.equal(refusalOf(version), "joins");
  });

  it("serve a new certificate only once the pods have been replaced", async () => {
    await editCertificate({ ipAddresses: [apiAddress] });
    await rollOut();
    assert.match(refusalOf("v1.11.6"), /not valid for/);
    assert.equal(await restart(true), false);
    assert.match(refusalOf("v1.11.6"), /not valid for/);
    assert.equal(world.one("Deployment", "acme").status.replicas, 4);
    assert.equal(await restart(), true);
    assert.equal(refusalOf("v1.11.6"), "joins");
  });

  it("hold the token that they started with", async () => {
    await setSecret("acme-talos-secrets", { token: "second" });
    await rollOut();
    assert.equal(refusalOf("v1.13.6"), "joins");
    await restart();
    assert.match(refusalOf("v1.13.6"), /refused machine\.token/);
  });

  it("refuse a certificate for another name, from another CA or past its end", async () => {
    const [issuer, hosts] = [identityIn(world.one("Secret", "talos-ca")), ["acme.tenant-acme.svc"]];
    for (const [request, reason] of [
      [{ issuer, hosts: ["other.svc"] }, /not valid for acme\.tenant-acme\.svc/],
      [{ hosts }, /not from machine\.ca/],
      [{ issuer, hosts, seconds: 0 }, /has expired/],
    ]) {
      world.one("Secret", "tls-cert").data["tls.crt"] = toBase64((await issue(request)).cert);
      pods = new Pods();
      await rollOut();
      assert.match(refusalOf("v1.13.6"), reason);
    }
  });

  it("do not meet at another address, or without the signer's port", () => {
    service.spec.ports = [];
    assert.match(refusalOf("v1.13.6"), /no port 50001/);
    service.spec.clusterIP = "10.96.0.8";
    assert.match(refusalOf("v1.13.6"), /Nothing answers at 10\.96\.0\.7/);
  });

  it("start no pod whose signer has no certificate to serve", async () => {
    deployment().additionalContainers[0].volumeMounts.pop();
    assert.equal(await rollOut(), false);
  });
});
