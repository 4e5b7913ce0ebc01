import { rule, takenOver } from "../../support/engine";
import { imageUrl, machine, proxmoxMachine } from "../../support/hand-written";

describe("policy clone-required", () => {
  const { passes, fails } = rule("clone-required");

  it("passes a clone, Proxmox and a template that was taken over", () => {
    passes([machine(), proxmoxMachine(), takenOver(machine())]);
  });

  it("refuses an import", () => {
    fails(machine({ source: { http: { url: imageUrl() } } }), /has the source "http".*builtin/);
  });
});
