{{- $name := include "tollgate.name" . -}}
{{- with include "tollgate.policyFiles" . }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-policies
  namespace: {{ $.Release.Namespace }}
  labels: {{- include "tollgate.labels" $ | nindent 4 }}
data: {{- . | nindent 2 }}
{{- end }}
{{- with .Values.tls.clientCa }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-client-ca
  namespace: {{ $.Release.Namespace }}
  labels: {{- include "tollgate.labels" $ | nindent 4 }}
data:
  ca.crt: {{ . | quote }}
{{- end }}
