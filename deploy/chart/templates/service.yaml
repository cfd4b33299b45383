apiVersion: v1
kind: Service
metadata:
  name: {{ include "tollgate.name" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "tollgate.labels" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{- include "tollgate.strings" . | nindent 4 }}
  {{- end }}
spec:
  selector: {{- include "tollgate.serverSelector" . | nindent 4 }}
  ports:
    - { name: https, port: 443, targetPort: https }
    - { name: metrics, port: 9090, targetPort: metrics }
