paths:
  .github/workflows/{apply,renew,rollout}.yml:
    ignore:
      # GitHub has this key, and actionlint 1.7.12 is older than it.
      - unexpected key "queue" for "concurrency" section
