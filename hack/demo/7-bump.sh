say "See what is behind, and write it into a manifest."
quietly sandbox push "$REGISTRY/cart:1.4.0"
quietly sandbox push "$REGISTRY/cart:1.5.2"
quietly kubectl create deployment cart --image="$REGISTRY/cart:1.4.0"
quietly kubectl rollout status deploy/cart
show kubectl deploy outdated
checkout=$(mktemp -d)
kubectl create deployment cart --image="$REGISTRY/cart:1.4.0" --dry-run=client -o yaml >"$checkout/cart.yaml"
(cd "$checkout" && show kubectl deploy bump . --track minor --diff)
rm -r "$checkout"
