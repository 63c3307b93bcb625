export CGO_ENABLED := 0

DEMO_BUILD ?= build/demo
BENCH_DIR ?= build/bench
SAMPLE ?= 10

.PHONY: build demo test conformance race bench fuzz lint dist clean

# Go records no commit of its own under -buildvcs=false.
COMMIT := $(shell git rev-parse HEAD 2>/dev/null)

build:
	go build -trimpath -ldflags '-X main.commit=$(COMMIT)' -o bin/linkgraph ./cmd/linkgraph

# The demo is meant to have a finding, so only "could not analyse" (2) is a failure.
demo: build
	@sh .ci/install-tools demo
	cmake -S testdata/demo -B "$(DEMO_BUILD)-static" -DBUILD_SHARED_LIBS=OFF --log-level=WARNING >/dev/null
	bin/linkgraph matrix -B "$(DEMO_BUILD)-static" || [ $$? -eq 1 ]
	cmake -S testdata/demo -B "$(DEMO_BUILD)" --log-level=WARNING >/dev/null
	bin/linkgraph explain llama-server -B "$(DEMO_BUILD)" || [ $$? -eq 1 ]

test:
	@sh .ci/install-tools test
	go test -timeout 30m ./...

# STEPS names some of the steps in .ci/conformance.
conformance:
	@sh .ci/install-tools conformance
	bash .ci/conformance $(STEPS)

# The race detector itself needs cgo.
race:
	@sh .ci/install-tools test
	CGO_ENABLED=1 go test -race -timeout 60m ./...

# TREE is the build tree of a real project, in which the program TARGET is built.
bench: build
	@sh .ci/install-tools bench
	go run ./cmd/linkgraph/internal/bench -linkgraph bin/linkgraph -dir "$(BENCH_DIR)" -tree "$(TREE)" -target "$(TARGET)" \
		-wheel "$(WHEEL)" -vary "$(VARY)" -sample $(SAMPLE) $(ROWS)

fuzz:
	sh .ci/fuzz

GOLANGCI_VERSION := v2.15.0
GOLANGCI_LINT ?= bin/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run ./...

$(GOLANGCI_LINT):
	GOBIN="$(abspath $(@D))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

dist:
	sh .ci/dist

clean:
	rm -rf bin build dist
