# yaml-language-server: $schema=../../fleet.schema.json
tenants:
  - name: ledger
    namespace: tenant-ledger
    version: v1.34
    platform: { dataStore: tenant-ledger }
    storageClass: replicated-nvme
    addons:
      velero: { enabled: true }
      monitoringAgents: { enabled: true }
    nodeGroups:
      main:
        minReplicas: 3
        maxReplicas: 6
        resources: { cpu: 6, memory: 48Gi }
        podCpuRequest: 3
        diskSize: 80Gi
        maxSurge: 1
