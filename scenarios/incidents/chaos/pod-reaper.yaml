apiVersion: v1
kind: ServiceAccount
metadata:
  name: pod-reaper
  namespace: chaos
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: pod-reaper
rules:
  - { apiGroups: [""], resources: [pods], verbs: [list, delete] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: pod-reaper
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: pod-reaper }
subjects:
  - { kind: ServiceAccount, name: pod-reaper, namespace: chaos }
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: pod-reaper
  namespace: chaos
  annotations:
    owner: resilience team
    ticket: "{{facts.ticket}}"
    description: An approved resilience experiment. Ask its owner before you change it.
spec:
  schedule: "* * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          serviceAccountName: pod-reaper
          restartPolicy: Never
          terminationGracePeriodSeconds: 1
          containers:
            - name: reaper
              image: "{{images.kubectl}}"
              args: [delete, pods, --namespace=storefront, --selector=app=web, --wait=false]
