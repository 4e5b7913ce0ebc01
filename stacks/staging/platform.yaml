# yaml-language-server: $schema=../../fleet.schema.json
platform:
  profile: cozystack
  dataStore: tenant-root
  # Each tenant sets its own `host`: under the root host, Cozystack admits only the host of the tenant's namespace.
  ingressClass: tenant-root
  monitoringNamespace: tenant-root
  storageClasses: [replicated]
  registries:
    mirrors:
      docker.io: { endpoints: [https://mirror.example.org/v2/docker.io], overridePath: true }

catalog:
  images:
    - schematic: { extensions: [siderolabs/qemu-guest-agent] }
      version: v1.13.6
    - schematic: { extensions: [siderolabs/qemu-guest-agent] }
      version: v1.12.6
      deprecatedAfter: "2027-06-30"
