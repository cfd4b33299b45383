apiVersion: batch/v1
kind: CronJob
metadata:
  name: sales-report
  namespace: shop
spec:
  schedule: 0 3 * * *
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          # The payment nodes are idle at night.
          tolerations:
            - key: example.com/dedicated
              value: payments
              effect: NoSchedule
          containers:
            - name: report
              image: registry.example.com/shop/sales-report:1.9.0
