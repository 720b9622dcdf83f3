apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels:
    app.kubernetes.io/instance: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels:
      app.kubernetes.io/instance: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: {{ .Release.Name }}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: promotions
          image: {{ .Values.image | quote }}
          command: [sh, -c, 'echo "$OFFER" > /tmp/offer && exec httpd -f -p 8080 -h /tmp']
          env:
            - name: OFFER
              value: {{ printf "%v%% off with %v" .Values.offer.percent .Values.offer.code | quote }}
          readinessProbe:
            httpGet: { path: /offer, port: 8080 }
            periodSeconds: 2
            timeoutSeconds: 5
