# yaml-language-server: $schema=../../fleet.schema.json
tenants:
  - name: shop
    namespace: tenant-shop
    version: v1.35
    controlPlane:
      replicas: 3
      apiServer: { resourcesPreset: s1.large }
    oidc:
      mode: System
      users:
        - { email: shop-operations@example.org, role: admin }
        - { email: shop-support@example.org, role: view }
    addons:
      certManager: { enabled: true }
      monitoringAgents: { enabled: true }
      ingressNginx: { enabled: true, hosts: [shop.example.net] }
    nodeGroups:
      edge: { minReplicas: 2, maxReplicas: 4, instanceType: u1.large, roles: [ingress-nginx], maxSurge: 1 }
      web:
        { minReplicas: 4, maxReplicas: 20, instanceType: u1.xlarge, diskSize: 40Gi, maxSurge: 25%, drainTimeout: 20m }
