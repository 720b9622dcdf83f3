apiVersion: v1
kind: ConfigMap
metadata:
  name: web-code
immutable: true
data:
  main.sh: |
    for option in "$@"; do
      case $option in
        --port=*) port=${option#*=} ;;
        *) echo "fatal: unknown option $option (error {{facts.code}})" >&2; exit 1 ;;
      esac
    done
    echo ok > /tmp/healthz
    exec httpd -f -p "${port:-8080}" -h /tmp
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
      labels: { app: web }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: "{{images.busybox}}"
          command: [sh, /app/main.sh]
          args: [--port=8080, "--{{facts.option}}"]
          readinessProbe:
            httpGet: { path: /healthz, port: 8080 }
            periodSeconds: 1
            timeoutSeconds: 5
          volumeMounts:
            - { name: code, mountPath: /app }
      volumes:
        - { name: code, configMap: { name: web-code } }
