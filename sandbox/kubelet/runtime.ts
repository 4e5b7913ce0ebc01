/** A container runtime that runs nothing. It lets a kubelet get as far as registering its Node. */
import { promisify } from "node:util";
import { type sendUnaryData, Server, ServerCredentials } from "@grpc/grpc-js";
import { parse } from "protobufjs";

/** The fields of the Container Runtime Interface that are answered. */
const { root } = parse(`
  syntax = "proto3";
  message VersionResponse { string version = 1; string name = 2; string release = 3; string api = 4; }
  message Condition { string type = 1; bool status = 2; string reason = 3; }
  message Status { repeated Condition conditions = 1; }
  message StatusResponse { Status status = 1; }
`);

const encoded = (type: string, value: object) => Buffer.from(root.lookupType(type).encode(value).finish());
const nothing = Buffer.alloc(0);

const answers = {
  "RuntimeService/Version": encoded("VersionResponse", { version: "0.1.0", name: "none", release: "0.1.0", api: "v1" }),
  // Only with a ready runtime does a kubelet start the parts that change the host's cgroups and kernel parameters.
  "RuntimeService/Status": encoded("StatusResponse", {
    status: { conditions: [{ type: "RuntimeReady", status: false, reason: "RunsNothing" }] },
  }),
  "RuntimeService/ListPodSandbox": nothing,
  "RuntimeService/ListContainers": nothing,
  "ImageService/ListImages": nothing,
  "ImageService/ImageFsInfo": nothing,
};

/** @param endpoint A socket, as `unix:///path`. */
export async function startRuntime(endpoint: string): Promise<Server> {
  const server = new Server();
  const asItIs = (bytes: Buffer) => bytes;
  for (const [method, answer] of Object.entries(answers)) {
    const reply = (_call: unknown, done: sendUnaryData<Buffer>) => done(null, answer);
    server.register(`/runtime.v1.${method}`, reply, asItIs, asItIs, "unary");
  }
  await promisify(server.bindAsync.bind(server))(endpoint, ServerCredentials.createInsecure());
  return server;
}
