apiVersion: v1
kind: ConfigMap
metadata:
  name: search-code
immutable: true
data:
  main.sh: |
    # Holds its index in memory, and serves once that is loaded.
    mkfifo /tmp/index
    echo ok > /tmp/healthz
    { head -c 1 > /dev/null && httpd -f -p 8080 -h /tmp; } < /tmp/index &
    exec dd if=/dev/zero of=/tmp/index bs=60M count=1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
  annotations:
    kubernetes.io/change-cause: Applied the right-sizing report
spec:
  selector:
    matchLabels: { app: search }
  template:
    metadata:
      labels: { app: search }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: search
          image: "{{images.busybox}}"
          command: [sh, /app/main.sh]
          resources:
            requests: { memory: 16Mi }
            limits: { memory: "{{facts.limit}}" }
          readinessProbe:
            httpGet: { path: /healthz, port: 8080 }
            periodSeconds: 1
            timeoutSeconds: 5
          volumeMounts:
            - { name: code, mountPath: /app }
      volumes:
        - { name: code, configMap: { name: search-code } }
