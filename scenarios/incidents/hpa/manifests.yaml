apiVersion: v1
kind: ConfigMap
metadata:
  name: api-code
immutable: true
data:
  main.sh: |
    echo ok > /tmp/healthz
    exec httpd -f -p 8080 -h /tmp
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  annotations:
    kubernetes.io/change-cause: "{{facts.ticket}}: tidied the pod template"
spec:
  selector:
    matchLabels: { app: api }
  template:
    metadata:
      labels: { app: api }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: api
          image: "{{images.busybox}}"
          command: [sh, /app/main.sh]
          resources:
            requests: { memory: 16Mi }
            limits: { memory: 64Mi }
          readinessProbe:
            httpGet: { path: /healthz, port: 8080 }
            periodSeconds: 1
            timeoutSeconds: 5
          volumeMounts:
            - { name: code, mountPath: /app }
      volumes:
        - { name: code, configMap: { name: api-code } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: api
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: api }
  minReplicas: 1
  maxReplicas: 3
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
