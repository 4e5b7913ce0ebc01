# yaml-language-server: $schema=../../fleet.schema.json
tenants:
  - name: shop
    namespace: tenant-shop
    class: web
    platform: { host: shop.example.org }
    oidc:
      mode: System
      users:
        - { email: shop-operations@example.org, role: admin }
        - { email: shop-support@example.org, role: view }
    addons:
      ingressNginx: { hosts: [shop.example.net] }
    nodeGroups:
      web: { minReplicas: 4, maxReplicas: 20 }
