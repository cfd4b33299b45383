{{- if not .Values.tls.existingSecret }}
---
# The server fills it in.
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "tollgate.name" . }}-tls
  namespace: {{ .Release.Namespace }}
  labels: {{- include "tollgate.labels" . | nindent 4 }}
{{- end }}
{{- if not .Values.digestKey.existingSecret }}
{{- $name := include "tollgate.digestSecret" . }}
{{- $existing := lookup "v1" "Secret" .Release.Namespace $name }}
---
# A new key changes every Secret checksum, which rolls the workloads that carry one when they are next applied.
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "tollgate.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
data:
  key: {{ dig "data" "key" "" $existing | default (randAlphaNum 48 | b64enc) | quote }}
{{- end }}
