apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-redemptions
  labels:
    app.kubernetes.io/instance: {{ .Release.Name }}
  annotations:
    helm.sh/resource-policy: keep
data:
  count: "0"
