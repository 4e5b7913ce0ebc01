name: example-yaml
description: A whole tenant and its golden image, in Pulumi YAML
runtime: yaml
packages:
  talos-fleet: ../../plugin
config:
  # Rotating a token would otherwise replace a protected Secret.
  kubernetes:enableSecretMutable:
    value: true
  # A run that was killed may have created objects which state does not hold.
  kubernetes:upsertExistingObjects:
    value: true

variables:
  platform:
    dataStore: tenant-root
    createNamespaces: true

resources:
  # It lets a later edit delete the last tenant.
  teardown:
    type: talos-fleet:Teardown

  images:
    type: talos-fleet:GoldenImageCatalog
    properties:
      namespace: wiki-images
      platform: ${platform}

  wiki:
    type: talos-fleet:TenantCluster
    properties:
      name: wiki
      namespace: tenant-wiki
      version: v1.35
      platform: ${platform}
      catalog: ${images}
      deletionProtection: true
      controlPlane:
        replicas: 1
      nodeGroups:
        web:
          minReplicas: 2
          maxUnavailable: 0
          diskSize: 20Gi

outputs:
  endpoint: ${wiki.endpoint}
  templates: ${wiki.pools["web"].templateNames}
