{{- $name := include "tollgate.name" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "tollgate.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "tollgate.labels" . | nindent 4 }}
rules:
  # Facts.
  - { apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create] }
  - { apiGroups: [""], resources: [namespaces, nodes], verbs: [get, list] }
  - { apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [get, list] }
  {{- if .Values.rbac.readConfigMaps }}
  - { apiGroups: [""], resources: [configmaps], verbs: [get] }
  {{- end }}
  {{- if .Values.rbac.readSecrets }}
  - { apiGroups: [""], resources: [secrets], verbs: [get] }
  {{- end }}
  {{- range .Values.rbac.extraRules }}
  - {{ toJson . }}
  {{- end }}
  # Policies.
  - { apiGroups: [tollgate.dev], resources: [policies, workloads, exceptions], verbs: [list, watch] }
  - { apiGroups: [tollgate.dev], resources: [policies/status, workloads/status, exceptions/status], verbs: [patch] }
  # Its own two configurations and no other. The server creates by applying, which RBAC can limit by name.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    resourceNames: [{{ $name }}]
    verbs: [list, watch, patch, create]
  # This role owns whatever the server has to create again, so that an uninstall removes that too.
  - { apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], resourceNames: [{{ $name }}], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels: {{- include "tollgate.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace }} }
{{- if not .Values.tls.existingSecret }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "tollgate.labels" . | nindent 4 }}
rules:
  - { apiGroups: [""], resources: [secrets], resourceNames: [{{ $name }}-tls], verbs: [list, watch, patch, create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "tollgate.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace }} }
{{- end }}
