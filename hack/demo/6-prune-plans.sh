plan() {
	quietly kubectl apply -f - <<EOF
apiVersion: servicecatalog.k8s.io/v1beta1
kind: ClusterServicePlan
metadata: {name: pg-$1}
spec: {clusterServiceBrokerName: acme, clusterServiceClassRef: {name: postgres}, externalID: pg-$1, externalName: $1, description: $1, free: false}
EOF
	quietly kubectl patch "clusterserviceplan/pg-$1" --subresource=status --type=merge -p "{\"status\": {\"removedFromBrokerCatalog\": $2}}"
}
plan tiny true
plan small true
plan standard false
quietly kubectl apply -f - <<EOF
{apiVersion: servicecatalog.k8s.io/v1beta1, kind: ServiceInstance, metadata: {name: orders-db}, spec: {clusterServicePlanRef: {name: pg-small}}}
EOF

say "The broker has withdrawn two plans. One is still in use."
show kubectl deploy prune-plans --yes
