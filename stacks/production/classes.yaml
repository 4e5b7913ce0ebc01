# yaml-language-server: $schema=../../fleet.schema.json
classes:
  base:
    version: v1.35

  monitored:
    class: base
    addons:
      monitoringAgents: { enabled: true }

  # Serves a public site.
  web:
    class: monitored
    controlPlane:
      replicas: 3
      apiServer: { resourcesPreset: s1.large }
    addons:
      certManager: { enabled: true }
      ingressNginx: { enabled: true }
    nodeGroups:
      edge:
        minReplicas: 2
        maxReplicas: 4
        maxUnavailable: 0
        instanceType: u1.large
        roles: [ingress-nginx]
        maxSurge: 1
      web:
        minReplicas: 2
        maxReplicas: 10
        maxUnavailable: 0
        instanceType: u1.xlarge
        diskSize: 40Gi
        maxSurge: 25%
        drainTimeout: 20m

  # Runs databases, on fast disks and with backups.
  data:
    class: monitored
    storageClass: replicated-nvme
    addons:
      velero: { enabled: true }
    nodeGroups:
      main:
        minReplicas: 3
        maxReplicas: 6
        maxUnavailable: 0
        instanceType: u1.2xlarge
        diskSize: 80Gi
        maxSurge: 1

  # Has GPU workers only while pods ask for them.
  gpu:
    class: base
    addons:
      gpuOperator: { enabled: true }
    nodeGroups:
      system: { minReplicas: 2, maxReplicas: 4, maxUnavailable: 0, instanceType: u1.large }
      gpu:
        maxReplicas: 8
        maxUnavailable: 0
        instanceType: u1.2xlarge
        diskSize: 200Gi
        gpus: [{ name: nvidia.com/AD102GL_L40S }]
        talos: { schematicID: 990731763242a6b3cf735e49d0f550ce4068b4d0e7f4dfbb49a31799b698877e }
        maxSurge: 1
        maxUnhealthy: 1
