# Denied: Prometheus compares with "true", so it would never scrape this.
apiVersion: v1
kind: Service
metadata:
  name: checkout
  namespace: shop
  annotations:
    prometheus.io/scrape: 'True'
spec:
  selector: { app: checkout }
  ports: [{ name: metrics, port: 9102 }]
