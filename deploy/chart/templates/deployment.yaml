{{- $name := include "tollgate.name" . -}}
{{- $policies := include "tollgate.policyFiles" . -}}
{{- if and .Values.tls.clientNames (not .Values.tls.clientCa) }}{{ fail "tls.clientNames needs tls.clientCa" }}{{ end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "tollgate.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: {{- include "tollgate.serverSelector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "tollgate.strings" (merge (include "tollgate.serverSelector" . | fromYaml) .Values.podLabels) | nindent 8 }}
      {{- /* The files are reloaded live. Rolling as well makes an upgrade with a bad policy fail where it is seen. */}}
      annotations: {{- include "tollgate.strings" (merge (dict "checksum/policies" (sha256sum $policies)) .Values.podAnnotations) | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      enableServiceLinks: false
      # The delay, and then the longest that a request may take.
      terminationGracePeriodSeconds: {{ add .Values.shutdownDelaySeconds 35 }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ . }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ . | quote }}
        {{- end }}
      {{- end }}
      {{- range $field := list "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "tollgate.serverSelector" $ | nindent 14 }}
        {{- end }}
      containers:
        - name: server
          image: {{ include "tollgate.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            {{- if $policies }}
            - --policies=/etc/tollgate/policies
            {{- end }}
            - --port=8443
            - --metrics-port=9090
            - --namespace={{ .Release.Namespace }}
            - --manage-webhooks={{ $name }}
            - --webhook-timeout={{ .Values.webhook.timeoutSeconds }}
            {{- with .Values.webhook.url }}
            - {{ printf "--webhook-url=%s" . | quote }}
            {{- end }}
            {{- range .Values.webhook.sparedNamespaces }}
            - --spare-namespace={{ . }}
            {{- end }}
            {{- if .Values.tls.existingSecret }}
            - --tls-cert=/etc/tollgate/tls/tls.crt
            - --tls-key=/etc/tollgate/tls/tls.key
            {{- else }}
            - --tls-secret={{ $name }}-tls
            {{- end }}
            {{- if .Values.tls.clientCa }}
            - --client-ca=/etc/tollgate/client-ca/ca.crt
            {{- end }}
            {{- range .Values.tls.clientNames }}
            - {{ printf "--client-name=%s" . | quote }}
            {{- end }}
            - --shutdown-delay={{ .Values.shutdownDelaySeconds }}
            - --log-level={{ .Values.logLevel }}
          env:
            - { name: TOLLGATE_DIGEST_KEY_FILE, value: /etc/tollgate/digest-key/key }
          ports:
            - { name: https, containerPort: 8443 }
            - { name: metrics, containerPort: 9090 }
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 120
          # A busy replica answers late, and taking it away would only load the others.
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 10
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 10
            failureThreshold: 6
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext: {{- include "tollgate.containerSecurityContext" . | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: digest-key, mountPath: /etc/tollgate/digest-key, readOnly: true }
            {{- if $policies }}
            - { name: policies, mountPath: /etc/tollgate/policies, readOnly: true }
            {{- end }}
            {{- if .Values.tls.existingSecret }}
            - { name: tls, mountPath: /etc/tollgate/tls, readOnly: true }
            {{- end }}
            {{- if .Values.tls.clientCa }}
            - { name: client-ca, mountPath: /etc/tollgate/client-ca, readOnly: true }
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: { sizeLimit: 256Mi }
        - name: digest-key
          secret: { secretName: {{ include "tollgate.digestSecret" . | quote }} }
        {{- if $policies }}
        - name: policies
          configMap: { name: {{ $name }}-policies }
        {{- end }}
        {{- with .Values.tls.existingSecret }}
        - name: tls
          secret: { secretName: {{ . | quote }} }
        {{- end }}
        {{- if .Values.tls.clientCa }}
        - name: client-ca
          configMap: { name: {{ $name }}-client-ca }
        {{- end }}
