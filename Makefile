SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help setup setup-go setup-testbed setup-lint build testbed reproduce twin test test-short test-race bench lint clean

# scripts/setup.sh puts a Go here when the host's is too old.
export PATH := $(CURDIR)/.tools/go/bin:$(PATH)
unexport GOROOT

# $(call option,--flag,VARIABLE) passes the variable on exactly as it was typed, or not at all.
# Exporting a variable would expand it.
option = $(if $(value $2),$1 '$(subst ','\'',$(value $2))')
unexport SCALE OUT BENCH
testbed = bin/rundata run paper-high paper-middle paper-low $(call option,--scale,SCALE)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:/ && NF == 2 { printf "  make %-11s %s\n", $$1, $$2 }' Makefile

testbed: setup-testbed build ## Run the paper's experiment on containers (SCALE=1 for full size, OUT=DIR for the results)
	$(testbed) $(call option,--out,OUT)

twin: build ## Hold the simulator to the containers: to the results in OUT=DIR, or to a new `testbed`
	@set -- $(call option,,OUT); out=$${1:-results/$$(date +%Y-%m-%d-%H%M%S)}; \
	if [[ ! -e $$out/summary.json ]]; then scripts/setup.sh testbed; $(testbed) --out "$$out"; fi; \
	bin/rundata twin -- "$$out"

reproduce: build ## Redo the paper's simulations and judge its claims (OUT=DIR for the results)
	bin/rundata reproduce $(call option,--out,OUT)

setup: ## Install and start all that `testbed` and `test` need
	@scripts/setup.sh

setup-go setup-testbed setup-lint:
	@scripts/setup.sh $(@:setup-%=%)

build: setup-go ## Write bin/rundata and bin/rundata-agent
	go build -ldflags "-X main.version=$$(git describe --always --dirty 2>/dev/null || echo dev)" -o bin/rundata ./orchestrator/cmd/rundata
	CGO_ENABLED=0 GOOS=linux go build -trimpath -buildvcs=false -o bin/rundata-agent ./edgeagent/cmd/rundata-agent

test: setup build ## Run every test, on real containers too
	@scripts/test.sh all $(TESTFLAGS)

test-short: setup-go ## Run the tests that need no Docker
	go test -short $(TESTFLAGS) ./...

test-race: setup-go ## Run those of concurrent packages under the race detector, if there is a C compiler
	@scripts/test.sh race $(TESTFLAGS)

bench: setup-go ## Run the benchmarks (BENCH=REGEXP for some)
	go test -p 1 -run '^$$' -benchmem -timeout 30m $(or $(call option,-bench,BENCH),-bench .) ./...

lint: setup-lint ## Check the Go, shell and Python code
	@scripts/lint.sh

clean: ## Remove bin/ and .tools/, and keep results
	rm -rf bin .tools
