{{- range list "ValidatingWebhookConfiguration" "MutatingWebhookConfiguration" }}
---
# The server writes the webhooks, from its policies. The release owns the object, so an uninstall removes it.
apiVersion: admissionregistration.k8s.io/v1
kind: {{ . }}
metadata:
  name: {{ include "tollgate.name" $ }}
  labels: {{- include "tollgate.labels" $ | nindent 4 }}
{{- end }}
