# yaml-language-server: $schema=../../fleet.schema.json
platform:
  profile: cozystack
  dataStore: tenant-root
  defaultClass: base
  # Each tenant sets its own `host`: under the root host, Cozystack admits only the host of the tenant's namespace.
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
