# yaml-language-server: $schema=../../fleet.schema.json
tenants:
  - name: research
    namespace: tenant-research
    class: gpu
    platform: { host: research.example.org }
