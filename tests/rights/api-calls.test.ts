import assert from "node:assert/strict";
import { kubeconfigMount, kubeconfigPath } from "../../components/model/controllers/controller";
import { builtInImages, stockAutoscalers } from "../../components/model/platform/images";
import { apiCalls } from "./api-calls";
import { workloads } from "./workloads";

const distinct = (texts) => [...new Set(texts)].sort();

describe("the table of each image's API calls", () => {
  let containers;
  before(() => (containers = workloads().flatMap((workload) => workload.containers)));

  it("has each pinned image at its tag, and no other: read the new source when a pin moves", () => {
    const pinned = [...Object.values(builtInImages), ...Object.values(stockAutoscalers)];
    assert.deepEqual(distinct(Object.keys(apiCalls)), distinct(pinned));
  });

  it("has exactly the images that the sample tenants run", () => {
    assert.deepEqual(distinct(Object.keys(apiCalls)), distinct(containers.map(({ container }) => container.image)));
  });

  it("names the tag of each image in its source", () => {
    for (const [image, { source }] of Object.entries(apiCalls)) {
      // Cozystack builds the signer from a commit, and busybox runs only our own scripts.
      if (/talos-csr-signer|busybox/.test(image)) continue;
      assert.ok(source.includes(/:v([\d.]+)/.exec(image)[1]), `${image} was read at ${source}`);
    }
  });

  it("says of the admin kubeconfig what the containers' flags say", () => {
    for (const { container } of containers) {
      const { image, args = [], volumeMounts = [] } = container;
      const isGiven =
        args.some((arg) => arg.endsWith(`-kubeconfig=${kubeconfigPath}`)) &&
        volumeMounts.some(({ name }) => name === kubeconfigMount.name);
      assert.equal(isGiven, apiCalls[image].adminKubeconfig === true, image);
    }
  });

  it("finds a ServiceAccount's token in each pod that needs one", () => {
    for (const { side, pod, container } of containers) {
      if (!apiCalls[container.image][side]) continue;
      assert.ok(pod.serviceAccountName && pod.automountServiceAccountToken !== false, container.image);
    }
  });
});
