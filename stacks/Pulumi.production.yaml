config:
  talos-fleet:context: production
