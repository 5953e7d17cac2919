# Knative's controllers do not run in the sandbox, so the scene writes the status that they would.
set_status() { quietly kubectl patch "$1" --subresource=status --type=merge -p "{\"status\": {$2}}"; }
ready='"conditions": [{"type": "Ready", "status": "True"}]'

quietly sandbox push "$REGISTRY/shop/billing:1"
quietly kubectl create deployment billing --image="$REGISTRY/shop/billing:1"
quietly kubectl expose deploy/billing --port=8080
quietly kubectl apply -f - <<EOF
apiVersion: eventing.knative.dev/v1
kind: Broker
metadata: {name: default, annotations: {eventing.knative.dev/broker.class: MTChannelBasedBroker}}
spec: {delivery: {retry: 10}}
---
{apiVersion: messaging.knative.dev/v1, kind: InMemoryChannel, metadata: {name: default-kne-trigger}, spec: {}}
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata: {name: orders}
spec: {broker: default, filter: {attributes: {type: order.created}}, subscriber: {ref: {apiVersion: v1, kind: Service, name: billing}}}
EOF
set_status inmemorychannel/default-kne-trigger "$ready"
set_status broker/default "$ready"', "observedGeneration": 1,
	"address": {"url": "http://broker-ingress.knative-eventing.svc.cluster.local/trigger-status/default"},
	"annotations": {"knative.dev/channelAPIVersion": "messaging.knative.dev/v1", "knative.dev/channelKind": "InMemoryChannel", "knative.dev/channelName": "default-kne-trigger"}'
quietly kubectl rollout status deploy/billing

say "Why does this Trigger deliver nothing?"
show kubectl deploy trigger-status orders

say "Mend the Service, and let the plugin repair the rest."
show kubectl patch service billing --type=json -p '[{"op": "replace", "path": "/spec/ports/0/port", "value": 80}]'
show kubectl deploy trigger-status --fix

say "Once the channel has taken up the new Subscription, the Trigger is ready."
set_status "$(kubectl get subscriptions -o name)" "$ready"
show kubectl deploy trigger-status --fix

say "Who would get this event?"
show kubectl deploy trigger-status --event type=order.craeted
