apiVersion: v1
kind: ConfigMap
metadata:
  name: '{{ .Release.Name }}'
  labels:
    example.com/release: '{{ .Values.release }}'
data:
  CURRENCY: '{{ .Values.currency }}'
---
apiVersion: v1
kind: Secret
metadata:
  name: '{{ .Release.Name }}'
  labels:
    example.com/release: '{{ .Values.release }}'
data:
  token: '{{ .Values.paymentToken | b64enc }}'
