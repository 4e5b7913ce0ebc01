# yaml-language-server: $schema=../../fleet.schema.json
tenants:
  - name: research
    namespace: tenant-research
    version: v1.35
    addons:
      gpuOperator:
        enabled: true
        # Talos brings the driver and the toolkit in its image.
        valuesOverride: { gpu-operator: { driver: { enabled: false }, toolkit: { enabled: false } } }
    nodeGroups:
      system: { minReplicas: 2, maxReplicas: 4, instanceType: u1.large }
      gpu:
        maxReplicas: 8
        instanceType: u1.2xlarge
        diskSize: 200Gi
        gpus: [{ name: nvidia.com/AD102GL_L40S }]
        talos: { schematicID: 990731763242a6b3cf735e49d0f550ce4068b4d0e7f4dfbb49a31799b698877e }
        maxSurge: 1
        maxUnhealthy: 1
