# Extra flags for go test, such as -race or -run.
TESTFLAGS ?=
# How long make fuzz runs each target.
FUZZTIME ?= 10s

.PHONY: lint-recipes build install demo sandbox test lint compat faults fuzz bench docs dist krew-install release-check

build:
	go build -o bin/ ./cmd/kubectl-deploy ./hack/cmd/sandbox

install:
	go install ./cmd/kubectl-deploy

demo: build
	bin/sandbox up -- hack/demo/run.sh

sandbox: build
	bin/sandbox up

# The end-to-end tests build the plugin themselves, which go test's cache cannot see.
test:
	go test -count=1 -parallel=4 -timeout=20m $(TESTFLAGS) ./...

lint:
	hack/tool.sh golangci-lint run ./...
	go vet ./...
	go mod tidy -diff

# Checks the GitHub Actions workflow in the recipes. It needs micromamba.
lint-recipes:
	test -x bin/actionlint/bin/actionlint || micromamba create -qy -p $(CURDIR)/bin/actionlint -c conda-forge actionlint
	sed -n '/^name: deploy$$/,/^```/p' docs/recipes.md | sed '$$d' | bin/actionlint/bin/actionlint -

# Holds today's code to every release under hack/e2e/released: its Go names, its report, and then the binary.
compat:
	go build ./hack/e2e/released/...
	go test -count=1 ./pkg/plugin -run=TestCompat
	go test -count=1 -parallel=4 -timeout=20m ./hack/e2e -run=TestCompat -compat $(TESTFLAGS)

faults:
	go test -count=1 -parallel=4 -timeout=2h ./hack/e2e -run=TestFaults -all-faults

# FUZZ narrows it, as in make fuzz FUZZ='Port|Mirrors'.
fuzz:
	hack/fuzz.sh '$(FUZZTIME)' '$(FUZZ)'

# BENCH narrows it, as in make bench BENCH='scale|rollout', and BENCHFLAGS adds flags, such as -skip-slow-peers.
# AGAINST names a commit to build and measure too: a row that is more than a tenth slower then fails the run.
bench: build
ifeq ($(AGAINST),)
	go run ./hack/cmd/bench -only='$(BENCH)' $(BENCHFLAGS)
else
	dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
	git archive --output="$$dir/source.tar" '$(AGAINST)' && tar -xf "$$dir/source.tar" -C "$$dir" && \
	go build -C "$$dir" -o bin/ ./cmd/kubectl-deploy && \
	go run ./hack/cmd/bench -only='$(BENCH)' -against="$$dir/bin/kubectl-deploy" $(BENCHFLAGS)
endif

docs:
	go test ./pkg/plugin -run='Reference$$' -update

dist:
	hack/snapshot.sh dist

# Installs the build of make dist if there is one, and otherwise builds for this machine alone.
krew-install:
	test -f dist/deploy.yaml || hack/snapshot.sh dist host
	krew/install.sh dist

release-check: build
	bin/sandbox up --plain -- hack/release-check.sh
