# yaml-language-server: $schema=../../fleet.schema.json
tenants:
  - name: shop
    namespace: tenant-shop
    version: v1.35
    platform: { host: shop.staging.example.org }
    controlPlane: { replicas: 1 }
    addons:
      certManager: { enabled: true }
      ingressNginx: { enabled: true, hosts: [shop.staging.example.net] }
    nodeGroups:
      web:
        minReplicas: 1
        maxReplicas: 3
        maxUnavailable: 0
        instanceType: u1.large
        roles: [ingress-nginx]
        maxUnhealthy: 1

  # An upgrade under way: the control plane has moved, and the pools follow one at a time.
  - name: ledger
    namespace: tenant-ledger
    version: v1.35
    platform: { host: ledger.staging.example.org }
    nodeGroups:
      next: { minReplicas: 2, maxReplicas: 4, maxUnavailable: 0, instanceType: u1.large }
      main:
        minReplicas: 2
        maxReplicas: 4
        maxUnavailable: 0
        instanceType: u1.large
        version: v1.34
        talos: { version: v1.12.6 }
