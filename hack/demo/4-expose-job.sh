quietly sandbox push "$REGISTRY/ml/train:1"
quietly kubectl apply -f - <<EOF
apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - {name: app, image: $REGISTRY/ml/train:1, ports: [{containerPort: 6006, name: board}, {containerPort: 7077}]}
EOF

say "Give a training run's dashboard a host name, and its driver a node port."
show kubectl deploy expose-job train --ingress board --domain example.com --port 7077 --type NodePort --wait

say "Ask for less, and the rest is taken away."
show kubectl deploy expose-job train --port 7077 --type NodePort
