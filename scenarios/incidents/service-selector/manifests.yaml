apiVersion: v1
kind: ConfigMap
metadata:
  name: web-code
immutable: true
data:
  main.sh: |
    echo welcome > /tmp/index.html
    echo ok > /tmp/healthz
    exec httpd -f -p 8080 -h /tmp
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web, release: "{{facts.release}}" }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: "{{images.busybox}}"
          command: [sh, /app/main.sh]
          readinessProbe:
            httpGet: { path: /healthz, port: 8080 }
            periodSeconds: 1
            timeoutSeconds: 5
          volumeMounts:
            - { name: code, mountPath: /app }
      volumes:
        - { name: code, configMap: { name: web-code } }
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: { app: web, release: "{{facts.oldRelease}}" }
  ports:
    - { name: http, port: 80, targetPort: 8080 }
