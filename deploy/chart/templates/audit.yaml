{{- if .Values.audit.enabled }}
{{- $server := include "tollgate.name" . -}}
{{- $name := printf "%s-audit" $server -}}
{{- $policies := include "tollgate.policyFiles" . -}}
{{- $labels := merge (dict "app.kubernetes.io/component" "audit") (include "tollgate.labels" . | fromYaml) -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- toYaml $labels | nindent 4 }}
rules:
  # What it judges.
  - { apiGroups: [""], resources: [pods, podtemplates, replicationcontrollers, services], verbs: [list] }
  - { apiGroups: [apps], resources: [daemonsets, deployments, replicasets, statefulsets], verbs: [list] }
  - { apiGroups: [batch], resources: [cronjobs, jobs], verbs: [list] }
  - { apiGroups: [tekton.dev], resources: [pipelineruns, taskruns], verbs: [list] }
  - apiGroups: [argoproj.io]
    resources: [analysisruns, analysistemplates, cronworkflows, experiments, rollouts, workflows, workflowtemplates]
    verbs: [list]
  {{- range .Values.audit.extraRules }}
  - {{ toJson . }}
  {{- end }}
  # Facts, as for the server, but never a Secret unless a rule of yours says so.
  - { apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create] }
  - { apiGroups: [""], resources: [namespaces, nodes], verbs: [get, list] }
  - { apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [get, list] }
  {{- if .Values.rbac.readConfigMaps }}
  - { apiGroups: [""], resources: [configmaps], verbs: [get] }
  {{- end }}
  {{- range .Values.rbac.extraRules }}
  - {{ toJson . }}
  {{- end }}
  # Policies.
  - { apiGroups: [tollgate.dev], resources: [policies, workloads, exceptions], verbs: [list] }
  {{- if .Values.audit.foreignPolicies }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    verbs: [list]
  - { apiGroups: [templates.gatekeeper.sh], resources: [constrainttemplates], verbs: [list] }
  - { apiGroups: [constraints.gatekeeper.sh], resources: ["*"], verbs: [list] }
  - { apiGroups: [config.gatekeeper.sh], resources: [configs], verbs: [list] }
  - apiGroups: [policies.kyverno.io]
    resources: [validatingpolicies, namespacedvalidatingpolicies, policyexceptions]
    verbs: [list]
  - { apiGroups: [kyverno.io], resources: [clusterpolicies, policies], verbs: [list] }
  {{- end }}
  {{- if .Values.audit.writeReports }}
  - { apiGroups: [wgpolicyk8s.io], resources: [policyreports, clusterpolicyreports], verbs: [list, create, patch, delete] }
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels: {{- toYaml $labels | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace }} }
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  schedule: {{ .Values.audit.schedule | quote }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      activeDeadlineSeconds: {{ int64 .Values.audit.activeDeadlineSeconds }}
      template:
        metadata:
          labels: {{- include "tollgate.strings" (merge (deepCopy $labels) .Values.podLabels) | nindent 12 }}
        spec:
          restartPolicy: Never
          serviceAccountName: {{ $name }}
          securityContext: {{- toYaml .Values.podSecurityContext | nindent 12 }}
          enableServiceLinks: false
          {{- with .Values.image.pullSecrets }}
          imagePullSecrets:
            {{- range . }}
            - name: {{ . | quote }}
            {{- end }}
          {{- end }}
          {{- range $field := list "nodeSelector" "tolerations" }}
          {{- with get $.Values $field }}
          {{ $field }}: {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- end }}
          containers:
            - name: audit
              image: {{ include "tollgate.image" . | quote }}
              imagePullPolicy: {{ .Values.image.pullPolicy }}
              args:
                - audit
                {{- /* The Job fails when the audit is incomplete, not when it finds something. */}}
                - --exit-zero
                {{- if $policies }}
                - --policies=/etc/tollgate/policies
                {{- end }}
                {{- range concat (list "kube-system" .Release.Namespace) .Values.webhook.sparedNamespaces | uniq }}
                - --spare-namespace={{ . }}
                {{- end }}
                {{- if not .Values.audit.foreignPolicies }}
                - --no-foreign-policies
                {{- end }}
                {{- if .Values.audit.writeReports }}
                - --write-reports
                {{- end }}
              env:
                - { name: TOLLGATE_DIGEST_KEY_FILE, value: /etc/tollgate/digest-key/key }
              resources: {{- toYaml .Values.audit.resources | nindent 16 }}
              securityContext: {{- include "tollgate.containerSecurityContext" . | nindent 16 }}
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - { name: tmp, mountPath: /tmp }
                - { name: digest-key, mountPath: /etc/tollgate/digest-key, readOnly: true }
                {{- if $policies }}
                - { name: policies, mountPath: /etc/tollgate/policies, readOnly: true }
                {{- end }}
          volumes:
            - name: tmp
              emptyDir: { sizeLimit: 256Mi }
            - name: digest-key
              secret: { secretName: {{ include "tollgate.digestSecret" . | quote }} }
            {{- if $policies }}
            - name: policies
              configMap: { name: {{ $server }}-policies }
            {{- end }}
{{- end }}
