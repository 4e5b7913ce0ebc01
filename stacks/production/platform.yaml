# yaml-language-server: $schema=../../fleet.schema.json
platform:
  profile: cozystack
  dataStore: tenant-root
  host: k8s.example.org
  ingressClass: tenant-root
  monitoringNamespace: tenant-root
  storageClasses: [replicated, replicated-nvme]
  oidc: { rootHost: example.org }
  topologySpreadConstraints:
    - { maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway }
  workerDefaults:
    imageFactoryURL: https://factory.example.org
    installerRepository: factory.example.org/installer
  registries:
    mirrors:
      docker.io: { endpoints: [https://mirror.example.org/v2/docker.io], overridePath: true }
      ghcr.io: { endpoints: [https://mirror.example.org/v2/ghcr.io], overridePath: true }
