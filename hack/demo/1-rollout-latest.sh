image=$REGISTRY/shop/web:stable
quietly sandbox push "$image"
quietly kubectl create deployment web --image="$image" --replicas=2
quietly kubectl rollout status deploy/web

say "A Deployment runs the tag stable. Someone pushes a new image under it."
show sandbox push "$image"

say "Preview."
show kubectl deploy rollout-latest --all --dry-run

say "Roll it out."
show kubectl deploy rollout-latest deploy/web --wait

say "A second run changes nothing."
show kubectl deploy rollout-latest deploy/web

say "A broken release is noticed and rolled back."
show sandbox push "$image" --broken
show_failing kubectl deploy rollout-latest deploy/web --rollback-on-failure

say "The next run, from cron say, leaves it alone."
show kubectl deploy rollout-latest deploy/web
