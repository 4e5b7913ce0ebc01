# Example alerts on the metrics of `talos-fleet status --prometheus`, for a job that runs it every five minutes.
groups:
  - name: talos-fleet
    rules:
      - alert: TalosFleetStatusMissing
        expr: time() - talos_fleet_status_timestamp_seconds > 1800 or absent(talos_fleet_status_timestamp_seconds)
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: talos-fleet status has not published metrics, so no other alert on the fleet can be trusted.
      - alert: TalosFleetStatusIncomplete
        expr: talos_fleet_unchecked > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: talos-fleet status cannot read some kinds of object. Run it to see which.
      - alert: TalosFleetTenantBroken
        expr: talos_fleet_tenant_problems{severity="error"} > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.tenant }} is broken at {{ $labels.link }}. Run: talos-fleet status {{ $labels.tenant }}"
      - alert: TalosFleetTenantNeedsAttention
        expr: talos_fleet_tenant_problems{severity="warning"} > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.tenant }} has a warning at {{ $labels.link }}."
      - alert: TalosFleetPoolWithoutWorkers
        expr: talos_fleet_pool_workers{state="ready"} == 0 and ignoring (state) talos_fleet_pool_workers{state="desired"} > 0
        for: 30m
        labels: { severity: critical }
        annotations:
          summary: "Pool {{ $labels.pool }} of {{ $labels.tenant }} wants workers, and none is ready."
      - alert: TalosFleetRolloutHalted
        expr: talos_fleet_rollout_halted == 1
        labels: { severity: warning }
        annotations:
          summary: The last wave of a rollout halted.
      - alert: TalosFleetCertificateEnding
        expr: talos_fleet_end_due{kind="certificate"} == 1
        labels: { severity: warning }
        annotations:
          summary: "The {{ $labels.name }} of {{ $labels.tenant }} is near its end, or past it."
      - alert: TalosFleetVersionEnding
        expr: count by (kind, name) (talos_fleet_end_due{kind!="certificate", tenant!=""} == 1)
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.name }} is near its end, or past it. Tenants on it: {{ $value }}."
