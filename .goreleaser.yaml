version: 2
project_name: kubectl-deploy

env:
  # Where the archives will be downloaded from. See docs/releasing.md.
  - RELEASE_URL={{ envOrDefault "RELEASE_URL" "https://github.com/kubectl-deploy/kubectl-deploy/releases/download" }}
  # goreleaser wants a repository even when the image is skipped.
  - KO_DOCKER_REPO={{ envOrDefault "KO_DOCKER_REPO" "ko.local" }}

builds:
  - main: ./cmd/kubectl-deploy
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/kubectl-deploy/kubectl-deploy/pkg/plugin.releaseVersion=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

# krew looks for the binary and the licence at the top, so archives are flat.
archives:
  - formats: [tar.gz]
    format_overrides: [{goos: windows, formats: [zip]}]
    name_template: "{{ .ProjectName }}_{{ .Os }}_{{ .Arch }}"
    files:
      - LICENSE
      - {src: krew/kubectl_complete-deploy, strip_parent: true}

checksum:
  name_template: checksums.txt

snapshot:
  version_template: '{{ envOrDefault "SNAPSHOT_VERSION" "0.0.0-snapshot" }}'

# The image for hack/deploy. It goes to the repository in KO_DOCKER_REPO.
kos:
  - platforms: [linux/amd64, linux/arm64]
    base_image: gcr.io/distroless/static:nonroot
    user: "65532"
    bare: true
    sbom: none
    tags: ["v{{ .Version }}"]

krews:
  - name: deploy
    skip_upload: true
    url_template: "{{ .Env.RELEASE_URL }}/v{{ .Version }}/{{ .ArtifactName }}"
    homepage: https://github.com/kubectl-deploy/kubectl-deploy
    short_description: Run one step of a controller from the terminal
    description: |
      Shows which images are behind, ships them in waves across clusters, checks
      that they run, takes a bad release back and writes the images into files.
      It also scales and parks anything, exposes Jobs, diagnoses Knative Triggers
      and prunes Service Catalog plans. Nothing is installed in the cluster.
    caveats: |
      For tab completion, run once:
        kubectl deploy completion install
