apiVersion: v1
kind: ConfigMap
metadata:
  name: ingest-code
immutable: true
data:
  main.sh: |
    echo ok > /tmp/healthz
    case ${TRACE:-off} in
      off | false | none | 0) exec httpd -f -p 8080 -h /tmp ;;
    esac
    echo "tracing $TRACE to /var/log/ingest/trace.log; TRACE=off ends it"
    httpd -p 8080 -h /tmp
    while true; do
      yes "trace $TRACE: record accepted" | head -c 600000 >> /var/log/ingest/trace.log
      sleep 1
    done
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ingest
spec:
  selector:
    matchLabels: { app: ingest }
  template:
    metadata:
      labels: { app: ingest }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: ingest
          image: "{{images.busybox}}"
          command: [sh, /app/main.sh]
          env:
            - { name: TRACE, value: "{{facts.session}}" }
          resources:
            limits: { ephemeral-storage: 2Mi }
          readinessProbe:
            httpGet: { path: /healthz, port: 8080 }
            periodSeconds: 1
            timeoutSeconds: 5
          volumeMounts:
            - { name: code, mountPath: /app }
            - { name: logs, mountPath: /var/log/ingest }
      volumes:
        - { name: code, configMap: { name: ingest-code } }
        - { name: logs, emptyDir: {} }
