apiVersion: apps/v1
kind: Deployment
metadata:
  name: '{{ .Release.Name }}'
  labels:
    example.com/release: '{{ .Values.release }}'
spec:
  selector:
    matchLabels:
      app: '{{ .Release.Name }}'
  template:
    metadata:
      labels:
        app: '{{ .Release.Name }}'
    spec:
      containers:
        - name: shop
          image: registry.example.com/shop:1.0
          envFrom:
            - configMapRef:
                name: '{{ .Release.Name }}'
          volumeMounts:
            - { name: payments, mountPath: /etc/payments }
      volumes:
        - name: payments
          secret:
            secretName: '{{ .Release.Name }}'
