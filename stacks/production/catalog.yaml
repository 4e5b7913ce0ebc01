# yaml-language-server: $schema=../../fleet.schema.json
catalog:
  imageFactoryURL: https://factory.example.org
  cloneCompatible: [[replicated, replicated-nvme]]
  images:
    - schematicID: ce4c980550dd2ab1b17bbf2b08801c7eb59418eafe8f279833297925d67c7515
      version: v1.13.6
    - schematicID: 990731763242a6b3cf735e49d0f550ce4068b4d0e7f4dfbb49a31799b698877e
      schematic:
        extensions:
          - siderolabs/nonfree-kmod-nvidia-production
          - siderolabs/nvidia-container-toolkit-production
          - siderolabs/qemu-guest-agent
      version: v1.13.6
      storage: 8Gi
