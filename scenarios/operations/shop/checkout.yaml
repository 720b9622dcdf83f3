apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
spec:
  selector:
    matchLabels: { app: checkout }
  template:
    metadata:
      labels: { app: checkout }
    spec:
      terminationGracePeriodSeconds: 1
      automountServiceAccountToken: false
      containers:
        - name: checkout
          image: "{{images.busybox}}"
          command: [sh, /app/main.sh, checkout]
          env:
            - { name: CART_URL, value: "http://cart" }
            - { name: PAYMENT_URL, value: "http://payment" }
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
  name: checkout
spec:
  selector: { app: checkout }
  ports:
    - { name: http, port: 80, targetPort: 8080 }
