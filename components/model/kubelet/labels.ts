const inKubernetesDomains = /^([^/]+\.)?(kubernetes|k8s)\.io\//;

const exceptions = [
  /^([^/]+\.)?(kubelet|node)\.kubernetes\.io\//,
  /^(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)$/,
  /^(beta\.kubernetes\.io\/(instance-type|os|arch)|kubernetes\.io\/(hostname|os|arch))$/,
];

/** Whether a kubelet takes this label in its own flag, and the NodeRestriction admission plugin lets it set it. */
export const isOpenToKubelets = (key: string): boolean =>
  !inKubernetesDomains.test(key) || exceptions.some((open) => open.test(key));
