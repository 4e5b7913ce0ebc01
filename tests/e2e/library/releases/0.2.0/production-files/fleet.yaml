# Classes, and the keys of release 0.2.0 that reach a template, a Secret or a saved value.
platform:
  dataStore: tenant-root
  host: lab.example.test
  ingressClass: tenant-root
  createNamespaces: true
  protectPools: true
  defaultClass: base
  proxy: { http: "http://proxy.example.test:3128", https: "http://proxy.example.test:3128", noProxy: [.example.test] }
  timeServers: [ntp.example.test]
  talos:
    patches:
      - machine: { sysfs: { kernel.mm.transparent_hugepage.enabled: madvise } }
  controlPlane:
    placement: { spread: [kubernetes.io/hostname], disruptionBudget: { maxUnavailable: 1 } }
    audit: { level: Metadata }
  addons:
    custom:
      agent: { repository: "oci://registry.example.test/charts", version: 1.4.0, values: { replicas: 2 } }
  rings: [{ name: canary }, { name: everyone }]
classes:
  base:
    version: v1.34
    ring: everyone
    nodeGroups:
      main: { minReplicas: 2, maxReplicas: 5, maxUnavailable: 0 }
  standard:
    class: base
    featureGates: { ImageVolume: true }
    encryption: { mode: Encrypt }
    talos:
      patches:
        - { apiVersion: v1alpha1, kind: KmsgLogConfig, name: central, url: "tcp://logs.example.test:6050" }
    nodeGroups:
      batch:
        maxReplicas: 4
        labels: { node-restriction.kubernetes.io/pool: batch, example.org/tier: spot }
        taints: [{ key: dedicated, value: batch, effect: NoSchedule }]
        kubelet: { maxPods: 200, extraConfig: { podPidsLimit: 4096 } }
        sysctls: { vm.max_map_count: 262144 }
        disks: [{ name: scratch, size: 50Gi, mountPoint: /var/mnt/scratch }]
        networks: [{ name: storage, subnet: 192.168.50.0/24 }]
        placement:
          zone: east
          spread: [kubernetes.io/hostname]
          nodeSelector: { example.org/tier: premium }
          tolerations: [{ key: example.org/premium, operator: Exists }]
        talos:
          patches:
            - machine: { sysfs: { kernel.mm.transparent_hugepage.enabled: { $patch: delete } } }
tenants:
  - name: works
    namespace: tenant-works
    class: standard
    ring: canary
    labels: { owner: sales }
    controlPlane:
      scheduler: { extraArgs: [--kube-api-qps=100] }
      exposure: { type: LoadBalancer, sourceRanges: [192.0.2.0/24], extraNames: [k8s.works.example.test] }
  - name: asleep
    namespace: tenant-works
    hibernated: true
