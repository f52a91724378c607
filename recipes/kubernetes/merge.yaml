# After: kubectl wait --for=condition=complete --timeout=1h job/caseharden-shards
apiVersion: batch/v1
kind: Job
metadata:
  name: caseharden-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: merge
          image: your-project-image
          workingDir: /project
          command: [sh, -c]
          args:
            - exec caseharden merge-shards /results/shards/* --out /results/merged
          resources:
            limits: {cpu: '2', memory: 4Gi}
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: caseharden-results}
