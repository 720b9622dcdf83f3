# Splits an experiment over four pods. Each writes its own ledger, and a retried pod resumes where it stopped.
#
#   kubectl create configmap experiment --from-file=experiment.yaml
#   kubectl create secret generic model --from-literal=MODEL_API_KEY=...
#   kubectl apply -f indexed-job.yaml
#
# Afterwards, where the volume is mounted: mcpmeter ledger merge /results/shard-*/ledger.db
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: experiment-results
spec:
  # SQLite needs working file locks. No two pods open the same ledger.
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 5Gi }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: experiment
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 2
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      # A fault in the experiment's file is not mended by trying again.
      - action: FailJob
        onExitCodes: { containerName: shard, operator: In, values: [2] }
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: shard
          # Build this image: Debian, Node, mcpmeter after `mcpmeter cluster install`, and your agent and servers.
          image: registry.example.com/mcpmeter-runner:1
          command:
            - sh
            - -c
            - >-
              shard=$((JOB_COMPLETION_INDEX + 1));
              exec mcpmeter run /experiment/experiment.yaml --shard "$shard/4" --ledger "/results/shard-$shard/ledger.db"
          envFrom:
            - secretRef: { name: model, optional: true }
          # Each run starts a cluster inside the pod. Scenarios that need no pods, such as crds/*, need no privilege.
          securityContext: { privileged: true }
          resources:
            requests: { cpu: "2", memory: 3Gi }
          volumeMounts:
            - { name: experiment, mountPath: /experiment }
            - { name: results, mountPath: /results }
            # A container runtime cannot keep its layers on the pod's own overlay file system.
            - { name: scratch, mountPath: /tmp }
      volumes:
        - { name: experiment, configMap: { name: experiment } }
        - { name: results, persistentVolumeClaim: { claimName: experiment-results } }
        - { name: scratch, emptyDir: {} }
