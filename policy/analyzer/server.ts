/** Serves packs to the engine from this process, which saves starting a Node for each pack and each run. */
import { promisify } from "node:util";
import { type handleUnaryCall, Server, ServerCredentials, status } from "@grpc/grpc-js";
import type { ConfiguredPack } from "../config";
import { Judge } from "./judge";
import { decode, encode, type Messages } from "./wire";

export interface Analyzer {
  readonly port: number;
  close(): void;
}

/** It listens on the loopback address, as every plugin of Pulumi does, and serves one run. */
export async function serveAnalyzer(packs: readonly ConfiguredPack[]): Promise<Analyzer> {
  const judge = new Judge(packs);
  const server = new Server({ "grpc.max_receive_message_length": -1, "grpc.enable_channelz": 0 });

  function method<In extends keyof Messages, Out extends keyof Messages>(
    name: string,
    [request, response]: [In, Out],
    answer: (request: Messages[In]) => Messages[Out],
  ): void {
    const handler: handleUnaryCall<Messages[In], Messages[Out]> = (call, reply) => {
      try {
        reply(null, answer(call.request));
      } catch (error) {
        // The engine stops on this, so a rule that breaks lets nothing pass.
        reply({ code: status.INTERNAL, details: String(error) });
      }
    };
    const path = `/pulumirpc.Analyzer/${name}`;
    server.register(
      path,
      handler,
      (message) => encode(response, message),
      (bytes) => decode(request, bytes),
      "unary",
    );
  }

  method("GetAnalyzerInfo", ["Empty", "Info"], () => judge.info());
  method("Configure", ["Config", "Empty"], (config) => (judge.configure(config), {}));
  method("Analyze", ["Resource", "Verdict"], (resource) => judge.analyze(resource));
  method("AnalyzeStack", ["Resources", "Verdict"], (resources) => judge.analyzeStack(resources));
  for (const idle of ["Handshake", "ConfigureStack", "GetPluginInfo", "Remediate", "Cancel"])
    method(idle, ["Empty", "Empty"], () => ({}));

  const port = await promisify(server.bindAsync.bind(server))("127.0.0.1:0", ServerCredentials.createInsecure());
  return { port, close: () => server.forceShutdown() };
}
