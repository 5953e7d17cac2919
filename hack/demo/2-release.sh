api=$REGISTRY/shop/api
quietly sandbox push "$api:1.4.0"
quietly kubectl create namespace staging
for namespace in staging release; do
	quietly kubectl create deployment api --image="$api:1.4.0" -n "$namespace"
	quietly kubectl create cronjob report --image="$api:1.4.0" --schedule='0 3 * * *' -n "$namespace"
	quietly kubectl rollout status deploy/api -n "$namespace"
done

say "CI has built 1.4.1. It goes to everything in staging that runs the repository."
show sandbox push "$api:1.4.1"
show kubectl deploy release "$api:1.4.1" -n staging --soak=2s

say "This namespace is production. It gets the very same bytes, although the tag has been pushed again."
show sandbox push "$api:1.4.1"
show kubectl deploy promote --from staging --soak=2s --reason=CHANGE-42

say "At night, someone wants to know what changed, and to go back."
show kubectl deploy history
show kubectl deploy undo --yes --soak=2s

say "A retried job cannot ship it again."
show_failing kubectl deploy promote --from staging --soak=2s

say "The next image is Ready, and answers 500. A check finds that, and the release is taken back."
quietly kubectl patch deploy/api --type=json \
	-p '[{"op": "add", "path": "/spec/template/spec/containers/0/ports", "value": [{"containerPort": 8080}]}]'
quietly kubectl rollout status deploy/api
show sandbox push "$api:1.5.0" --answers=500
show_failing kubectl deploy release "$api:1.5.0" deploy/api --check-http=8080/cart --rollback-on-failure --soak=2s

say "With a canary, a bad image is found before it replaces a serving pod."
show sandbox push "$api:1.5.1" --answers=500
show_failing kubectl deploy release "$api:1.5.1" deploy/api --check-http=8080/cart --canary=1 --soak=2s

say "A freeze keeps every pipeline out for the evening."
show kubectl deploy freeze --for=6h --reason='the sale starts at eight'
show sandbox push "$api:1.5.2"
show_failing kubectl deploy release "$api:1.5.2"
show kubectl deploy freeze --lift
