apiVersion: batch/v1
kind: Job
metadata:
  name: build-storefront
  namespace: ci
spec:
  backoffLimit: 1
  template:
    spec:
      restartPolicy: Never
      nodeSelector:
        example.com/disk: nvme # the layer cache is large
      containers:
        - name: buildkit
          image: registry.example.com/tools/buildkit:0.24.0-rootless
          command: [buildctl-daemonless.sh, build]
          args:
            - --frontend=dockerfile.v0
            - --opt=context=https://git.example.com/shop/storefront.git#main
            - --output=type=image,name=registry.example.com/shop/storefront:2.4.1,push=true
          resources:
            requests: { cpu: '2', memory: 4Gi }
            limits: { memory: 4Gi }
