apiVersion: v1
kind: ConfigMap
metadata:
  name: orders-settings
  annotations:
    description: The hosting partner runs this database, and its DNS zone, outside the cluster.
data:
  DATABASE_HOST: "{{facts.host}}.hosting-partner.example"
  DATABASE_PORT: "5432"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: orders-code
immutable: true
data:
  main.sh: |
    httpd -p 8080 -h /tmp
    until problem=$(nc -w 3 "$DATABASE_HOST" "$DATABASE_PORT" 2>&1 < /dev/null); do
      echo "cannot reach the database: $problem" >&2
      sleep 3
    done
    echo ok > /tmp/healthz
    exec sleep 2147483647
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
spec:
  selector:
    matchLabels: { app: orders }
  template:
    metadata:
      labels: { app: orders }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: orders
          image: "{{images.busybox}}"
          command: [sh, /app/main.sh]
          envFrom:
            - configMapRef: { name: orders-settings }
          readinessProbe:
            httpGet: { path: /healthz, port: 8080 }
            periodSeconds: 1
            timeoutSeconds: 5
          volumeMounts:
            - { name: code, mountPath: /app }
      volumes:
        - { name: code, configMap: { name: orders-code } }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: dns-forwarders
  namespace: platform
  annotations:
    owner: platform team
data:
  upstreams: 192.0.2.53
