groups:
  - name: tollgate
    rules:
      - alert: TollgateDown
        expr: absent(tollgate_policies)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No Tollgate replica reports. The writes that it guards are being refused.
      - alert: TollgateCallsFailing
        expr: sum by (name) (rate(apiserver_admission_webhook_rejection_count{name=~".+[.]tollgate[.]dev", error_type="calling_webhook_error"}[5m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The API server gets no answer from {{ $labels.name }}, and refuses those writes.
      - alert: TollgateRefusingRequests
        expr: sum by (result) (rate(tollgate_admission_requests_total{result=~"refused|error"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Requests end without a verdict ({{ $labels.result }}).
      - alert: TollgatePolicyErrors
        expr: sum by (policy) (rate(tollgate_policy_results_total{result="error"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The policy {{ $labels.policy }} cannot be evaluated. The log has the cause.
      - alert: TollgatePolicyRejected
        expr: max(tollgate_policy_sources_rejected) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The newest version of a policy has errors and is not in force.
      - alert: TollgateOutOfSync
        expr: min by (task) (tollgate_in_sync) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A replica cannot keep its {{ $labels.task }} up to date. The log has the cause.
      - alert: TollgateFactsFailing
        expr: sum(rate(tollgate_fact_calls_total{result="error"}[5m])) / sum(rate(tollgate_fact_calls_total{result=~"error|fetched"}[5m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Over 5% of Tollgate's questions to the API server fail.
      - alert: TollgateSlow
        expr: histogram_quantile(0.99, sum by (le, phase) (rate(tollgate_admission_duration_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One {{ $labels.phase }} request in a hundred takes over half a second.
      - alert: TollgateCertificateExpiring
        expr: min(tollgate_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: A replica's certificate expires within a week.
