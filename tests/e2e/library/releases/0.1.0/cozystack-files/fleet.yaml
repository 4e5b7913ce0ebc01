# It leaves much to the defaults on purpose: a changed default must show.
platform:
  dataStore: tenant-root
  host: lab.example.test
  ingressClass: tenant-root
  monitoringNamespace: tenant-root
  createNamespaces: true
  storageClasses: [replicated, local]
  oidc: { rootHost: example.test }
  topologySpreadConstraints:
    - { maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway }
  workerDefaults: { imageFactoryURL: https://factory.example.test }
  registries:
    mirrors:
      docker.io: { endpoints: [https://mirror.example.test/v2/docker.io], overridePath: true }

catalog:
  images:
    - { schematic: { extensions: [siderolabs/qemu-guest-agent] }, version: v1.13.6 }
    - { schematic: { extensions: [siderolabs/qemu-guest-agent] }, version: v1.12.6, revision: 2, storage: 8Gi }

tenants:
  - name: store
    namespace: tenant-store
    oidc:
      mode: System
      users:
        - { email: admin@example.test, role: admin }
        - { email: viewer@example.test, role: view }
    addons:
      certManager: { enabled: true }
      gatewayAPI: { enabled: true }
      ingressNginx: { enabled: true, hosts: [store.example.test] }
      ouroboros: { enabled: true }
      gpuOperator: { enabled: true }
      hami: { enabled: true }
      velero: { enabled: true }
      fluxcd: { enabled: true }
      monitoringAgents: { enabled: true }
    nodeGroups:
      stamped-clone: { roles: [ingress-nginx] }
      named-clone: { version: v1.34, osImage: { builtin: { version: v1.12.6, revision: 2 } } }
      imported: { osImage: { factory: {} }, storageClass: local, logSerialConsole: true }
      gpu: { instanceType: u1.xlarge, diskSize: 60Gi, gpus: [{ name: nvidia.com/AD102GL_L40S }] }
      sized:
        resources: { cpu: 6, memory: 24Gi }
        podCpuRequest: 3
        kernelModules: [{ name: dummy, parameters: [numdummies=1] }]
        maxSurge: 1
        drainTimeout: 20m

  - name: rotated
    namespace: tenant-rotated
    version: v1.33
    credentialsGeneration: 2
    tokens: { bootstrapGeneration: 2, oldestValidBootstrapGeneration: 2, talosGeneration: 2 }
    oidc:
      mode: CustomConfig
      users: [{ email: admin@example.test, role: admin }]
      customConfig:
        config: |
          apiVersion: apiserver.config.k8s.io/v1beta1
          kind: AuthenticationConfiguration
          jwt:
            - issuer: { url: https://login.example.test, audiences: [rotated] }
              claimMappings:
                username: { claim: email, prefix: "" }
