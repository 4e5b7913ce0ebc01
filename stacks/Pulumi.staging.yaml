config:
  talos-fleet:context: staging
