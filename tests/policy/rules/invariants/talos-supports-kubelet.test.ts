import { rule, unknown } from "../../support/engine";
import {
  config,
  configText,
  deployment,
  imageUrl,
  installer,
  kubelet,
  machine,
  proxmoxMachine,
  tenant,
} from "../../support/hand-written";

describe("policy talos-supports-kubelet", () => {
  const { passes, fails } = rule("talos-supports-kubelet");
  const proxmox = (template) => [proxmoxMachine(), template, deployment({ machineKind: "ProxmoxMachineTemplate" })];

  it("passes versions inside the window, whatever the config's format", () => {
    passes(tenant({ config: config({ talosVersion: "v1.9" }) }));
    passes(proxmox(config()));
  });

  it("judges the boot disk's Talos", () => {
    fails(
      tenant({ machine: machine({ source: { http: { url: imageUrl("v1.11.5") } } }) }),
      /Talos v1.11.5 supports Kubernetes v1.29 to v1.34.* kubelet v1.35.6/,
    );
  });

  it("judges the installer's Talos on Proxmox, also in a first preview", () => {
    fails(proxmox(config({ data: unknown, facts: { installerImage: installer("v1.10.0") } })), /Talos v1.10.0/);
  });

  it("judges the kubelet image as well as the pool's version", () => {
    fails(tenant({ config: config({ data: configText({ kubeletImage: kubelet("v1.37.0") }) }) }), /kubelet v1.37.0/);
  });

  it("falls back on the config's format, and fails with no version at all", () => {
    const data = configText({ installerImage: "" });
    fails(proxmox(config({ data, talosVersion: "v1.11" })), /Talos v1.11 supports/);
    fails(proxmox(config({ data })), /gives a Talos version/);
  });
});
