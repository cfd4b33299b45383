{{- $name := include "tollgate.name" . -}}
{{- $labels := merge (include "tollgate.labels" . | fromYaml) .Values.monitoring.labels -}}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "tollgate.strings" $labels | nindent 4 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: tollgate
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
  endpoints:
    - port: metrics
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "tollgate.strings" $labels | nindent 4 }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  namespace: {{ .Release.Namespace }}
  labels: {{- include "tollgate.strings" (merge (dict "grafana_dashboard" "1") $labels) | nindent 4 }}
data:
  tollgate.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
