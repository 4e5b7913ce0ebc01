# yaml-language-server: $schema=../../fleet.schema.json
platform:
  profile: cozystack
  dataStore: tenant-root
  host: sandbox.example.org
  ingressClass: tenant-root
  monitoringNamespace: tenant-root
  createNamespaces: true

catalog:
  images:
    - schematicID: ce4c980550dd2ab1b17bbf2b08801c7eb59418eafe8f279833297925d67c7515
      version: v1.13.6
