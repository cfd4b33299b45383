{{/* The name of everything that the release makes. */}}
{{- define "tollgate.name" -}}
{{- ternary .Release.Name (printf "%s-tollgate" .Release.Name) (contains "tollgate" .Release.Name) | trunc 45 | trimSuffix "-" -}}
{{- end -}}

{{- define "tollgate.labels" -}}
app.kubernetes.io/name: tollgate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "tollgate.serverSelector" -}}
app.kubernetes.io/name: tollgate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: server
{{- end -}}

{{- define "tollgate.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end -}}

{{- define "tollgate.digestSecret" -}}
{{ .Values.digestKey.existingSecret | default (printf "%s-digest-key" (include "tollgate.name" .)) }}
{{- end -}}

{{/* A map with each value as a string, since an unquoted `true` or `9090` is no annotation. */}}
{{- define "tollgate.strings" -}}
{{- $strings := dict -}}
{{- range $key, $value := . }}{{ $_ := set $strings $key (ternary (toString $value) (toJson $value) (kindIs "string" $value)) }}{{ end -}}
{{- toYaml $strings -}}
{{- end -}}

{{/* The policy files, as a ConfigMap's data. Empty when there are none. */}}
{{- define "tollgate.policyFiles" -}}
{{- $files := deepCopy (.Values.policyFiles | default dict) -}}
{{- range $name, $spec := .Values.policies -}}
{{- if not (kindIs "invalid" $spec) -}}
{{- $file := printf "%s.yaml" $name -}}
{{- if hasKey $files $file }}{{ fail (printf "policies.%s and policyFiles both make the file %s" $name $file) }}{{ end -}}
{{- $policy := dict "apiVersion" "tollgate.dev/v1" "kind" "Policy" "metadata" (dict "name" $name) "spec" $spec -}}
{{- $_ := set $files $file (printf "%s\n" (toYaml $policy)) -}}
{{- end -}}
{{- end -}}
{{- if $files }}{{ toYaml $files }}{{ end -}}
{{- end -}}

{{- define "tollgate.containerSecurityContext" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities:
  drop: [ALL]
{{- end -}}
