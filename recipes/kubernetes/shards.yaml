# The image holds caseharden, a JDK, the build tool, and the project in /project.
# When this Job is complete, apply merge.yaml.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: caseharden-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: caseharden-shards
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 2
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: shard
          image: your-project-image
          workingDir: /project
          command: [sh, -c]
          args:
            - exec caseharden improve --shard auto --no-build-check --out "/results/shards/$JOB_COMPLETION_INDEX"
          env:
            # The same as `completions`.
            - name: CASEHARDEN_SHARDS
              value: '4'
          resources:
            limits: {cpu: '2', memory: 4Gi}
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: caseharden-results}
