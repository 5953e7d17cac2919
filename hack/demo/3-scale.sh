image=$REGISTRY/shop/app:1
quietly sandbox push "$image"
quietly kubectl create deployment web --image="$image" --replicas=2
quietly kubectl create deployment worker --image="$image" --replicas=3
quietly kubectl create cronjob report --image="$image" --schedule='0 3 * * *'
quietly kubectl create poddisruptionbudget worker --selector=app=worker --min-available=2

say "A preview says what a change will hurt."
show kubectl deploy scale deploy/worker --by=-25% --dry-run
quietly kubectl delete poddisruptionbudget worker

say "Park the namespace for the night."
show kubectl deploy scale --all --park --cronjobs --wait

say "Bring it back."
show kubectl deploy scale --all --restore --cronjobs --wait
