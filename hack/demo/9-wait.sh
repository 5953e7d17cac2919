quietly sandbox push "$REGISTRY/shop/api:1.4.0"

say "Helm installs a chart, and wait judges what it has made."
quietly helm install shop ../tutorial/chart --set "image=$REGISTRY/shop/api:1.4.0"
show kubectl deploy wait --helm-release shop --soak=2s

say "An upgrade keeps the image, and breaks the configuration. Helm calls it deployed."
quietly helm upgrade shop ../tutorial/chart --reuse-values --set database=postgres://db2/shop --set 'args={--crash}'
show_failing kubectl deploy wait --helm-release shop
show kubectl deploy history
