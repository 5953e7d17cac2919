#!/usr/bin/env bash
# Sets the scene of docs/tutorial.md in a sandbox, and writes the shop's manifest into the given directory.
set -euo pipefail
checkout=${1:?name a directory for the manifest}

# It changes the kubeconfig and the cluster, so they must not be anyone's own.
if [ -z "${REGISTRY:-}" ] || [ "$(kubectl config current-context 2>/dev/null)" != sandbox ]; then
	echo "Run this in a fresh sandbox; make sandbox says how." >&2
	exit 1
fi

for tag in 1.4.0 1.4.1; do
	sandbox push "$REGISTRY/shop/api:$tag" >/dev/null
done

mkdir -p "$checkout"
cat >"$checkout/api.yaml" <<EOF
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 2
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
      - name: api
        image: $REGISTRY/shop/api:1.4.0
        ports: [{containerPort: 8080}]
EOF

# Three namespaces, each with a context, stand in for three clusters.
cluster=$(kubectl config view --minify -o 'jsonpath={.contexts[0].context.cluster}')
user=$(kubectl config view --minify -o 'jsonpath={.contexts[0].context.user}')
for place in staging prod-us prod-eu; do
	kubectl create namespace "$place"
	kubectl config set-context "$place" --cluster="$cluster" --user="$user" --namespace="$place"
	kubectl --context="$place" apply -f "$checkout/api.yaml"
	kubectl --context="$place" rollout status deploy/api --timeout=2m
done >/dev/null
kubectl config use-context staging >/dev/null
echo "The shop runs api:1.4.0 in staging, prod-eu and prod-us."
