quietly sandbox push "$REGISTRY/shop/front:stable"
quietly kubectl create deployment front --image="$REGISTRY/shop/front:stable" --replicas=2
quietly kubectl rollout status deploy/front
quietly sandbox push "$REGISTRY/shop/front:stable"

say "One page says what the other verbs would act on."
show kubectl deploy status
