# yaml-language-server: $schema=../../fleet.schema.json
tenants:
  - name: acme
    namespace: tenant-acme
    version: v1.35
    addons:
      ingressNginx: { enabled: true, hosts: [shop.acme.example.org] }
    nodeGroups:
      # Clones the golden, as a new pool does whenever the catalog has one that fits.
      web: { minReplicas: 2, maxReplicas: 5, maxUnavailable: 0, instanceType: u1.large, roles: [ingress-nginx] }
      # Imports each disk over HTTP.
      batch: { minReplicas: 1, maxReplicas: 3, maxUnavailable: 0, osImage: { factory: {} } }

  - name: globex
    namespace: tenant-globex
    version: v1.34
    addons:
      gpuOperator: { enabled: true }
    nodeGroups:
      general: { minReplicas: 1, maxReplicas: 4, maxUnavailable: 0, osImage: { builtin: {} } }
      # Empty until a pending pod asks for a GPU.
      gpu:
        minReplicas: 0
        maxReplicas: 2
        maxUnavailable: 0
        instanceType: u1.xlarge
        diskSize: 60Gi
        gpus: [{ name: nvidia.com/AD102GL_L40S }]
        # An image with NVIDIA's driver and container toolkit.
        osImage: { factory: { schematicID: 990731763242a6b3cf735e49d0f550ce4068b4d0e7f4dfbb49a31799b698877e } }
