#!/usr/bin/env bash
# Records images that the real cosign has signed with a key and offline, and their tampered twins.
# Usage: COSIGN2=PATH COSIGN3=PATH record.sh REPOSITORY, with crane on PATH and an empty repository on loopback.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
repository=$1
cd "$(mktemp -d)"
export COSIGN_PASSWORD=''
"$COSIGN3" generate-key-pair --output-key-prefix trusted
"$COSIGN3" generate-key-pair --output-key-prefix other

# image TAG pushes a new image, and prints its name with the digest.
image() {
	echo "$1" >content
	tar -cf layer.tar content
	crane append --oci-empty-base -f layer.tar -t "$repository:$1"
}
tag_of() { echo "$repository:sha256-${1##*:}"; }
offline=(--yes --tlog-upload=false)
sign2() { "$COSIGN2" sign "${offline[@]}" --key "$1.key" "$2"; }
sign3() { "$COSIGN3" sign "${offline[@]}" --use-signing-config=false --key "$1.key" "$2"; }

two=$(image two) three=$(image three)
sign2 trusted "$two"
sign3 trusted "$three"
image unsigned
sign2 other "$(image two-other-key)"
sign3 other "$(image three-other-key)"
crane copy "$(tag_of "$two").sig" "$(tag_of "$(image two-copied)").sig"
crane copy "$(tag_of "$three")" "$(tag_of "$(image three-copied)")"

# The signature stays, and its payload is changed to name another image.
edited=$(image two-edited)
crane manifest "$(tag_of "$two").sig" >manifest.json
old=$(jq -r '.layers[0].digest' manifest.json)
crane blob "$repository@$old" | sed "s/${two##*:}/${edited##*:}/" >payload
new=sha256:$(sha256sum payload | cut -d' ' -f1)
curl -fsS --data-binary @payload "http://${repository%%/*}/v2/${repository#*/}/blobs/uploads/?digest=$new"
sed "s/$old/$new/" manifest.json | curl -fsS -X PUT --data-binary @- \
	-H 'Content-Type: application/vnd.oci.image.manifest.v1+json' \
	"http://${repository%%/*}/v2/${repository#*/}/manifests/sha256-${edited##*:}.sig"

echo '{}' >predicate.json
attest=(attest "${offline[@]}" --key trusted.key --type https://example.com/tested --predicate predicate.json)
"$COSIGN2" "${attest[@]}" "$(image two-attested)"
"$COSIGN3" "${attest[@]}" --use-signing-config=false "$(image three-attested)"

rm -rf "$here/images"
for tag in $(crane ls "$repository"); do
	crane pull --format=oci --annotate-ref "$repository:$tag" "$here/images"
done
cp trusted.pub other.pub "$here"
