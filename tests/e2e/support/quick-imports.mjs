/** A module hook. The Kubernetes client's kubeconfig reader takes two names from an index of 900 generated files. */
export function resolve(specifier, context, next) {
  const { parentURL = "" } = context;
  if (specifier !== "./gen/index.js" || !parentURL.endsWith("/@kubernetes/client-node/dist/config.js"))
    return next(specifier, context);
  const source = ["configuration", "servers"].map((name) => `export * from "${new URL(`gen/${name}.js`, parentURL)}";`);
  return { url: `data:text/javascript,${encodeURIComponent(source.join(""))}`, shortCircuit: true };
}
