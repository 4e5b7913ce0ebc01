/** Unit tests for programs that use the components. No engine runs, no kubeconfig is read, and nothing is dialled. */
export type { MockedResource } from "./resources";
export { type MockedRun, type MockOptions, runWithMocks, valueOf } from "./run";
export { mockJoinInputs, mockTokens } from "./cluster";
