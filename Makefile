# Extra flags for go test, such as -race or -run.
TESTFLAGS ?=

.PHONY: build install demo sandbox test lint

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
