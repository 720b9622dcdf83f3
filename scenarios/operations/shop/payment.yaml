apiVersion: apps/v1
kind: Deployment
metadata:
  name: payment
spec:
  selector:
    matchLabels: { app: payment }
  template:
    metadata:
      labels: { app: payment }
    spec:
      terminationGracePeriodSeconds: 1
      automountServiceAccountToken: false
      containers:
        - name: payment
          image: "{{images.busybox}}"
          command: [sh, /app/main.sh, payment]
          ports:
            - { name: http, containerPort: 8080 }
          resources:
            requests: { cpu: 10m, memory: 16Mi }
            limits: { memory: 32Mi }
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 5
          volumeMounts:
            - { name: code, mountPath: /app }
      volumes:
        - { name: code, configMap: { name: shop-code } }
---
apiVersion: v1
kind: Service
metadata:
  name: payment
spec:
  selector: { app: payment }
  ports:
    - { name: http, port: 80, targetPort: 8080 }
