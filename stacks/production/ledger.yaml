# yaml-language-server: $schema=../../fleet.schema.json
tenants:
  - name: ledger
    namespace: tenant-ledger
    class: data
    version: v1.34
    platform: { dataStore: tenant-ledger, host: ledger.example.org }
    nodeGroups:
      main: { resources: { cpu: 6, memory: 48Gi }, podCpuRequest: 3 }
