GOLANGCI_LINT := bin/golangci-lint-v2.15.0
# Tests behind these tags need data, a model or minutes, and have targets of their own.
TAGS := chaos,defog,model
INVESTIGATIONS ?= 2000
SEED ?= 0
FUZZTIME ?= 20s

.PHONY: help build test lint verify chaos fuzz bench-recovery test-model test-defog

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/analyst
	go build -o bin/analyst ./cmd/analyst

test: ## Run the tests, with the race detector
	go test -race ./...

lint: $(GOLANGCI_LINT) ## Run go vet and golangci-lint, and check go.mod
	go vet -tags $(TAGS) ./...
	$(GOLANGCI_LINT) run --build-tags $(TAGS)
	go mod tidy -diff

verify: lint test ## Do what CI does
	$(MAKE) chaos INVESTIGATIONS=300

chaos: ## Run INVESTIGATIONS through real processes under faults, from SEED
	go test -tags chaos -count 1 -timeout 30m -v -run '^TestChaos$$' ./cmd/analyst -investigations $(INVESTIGATIONS) -seed $(SEED)

fuzz: ## Run each fuzz test for FUZZTIME
	@set -e; grep -ro --include '*_test.go' '^func Fuzz[A-Za-z]*' . | sed 's|/[^/]*:func | |' | while read -r package name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) "$$package"; done

bench-recovery: ## Measure how soon a killed worker is replaced, and a cancel takes effect
	go test -run '^$$' -bench 'Takeover|Cancel' -benchtime 20x ./cmd/analyst

test-model: ## Have the model at OPENAI_BASE_URL drive the loop on the demo
	go test -tags model -count 1 -timeout 60m -v -run RealModel ./cmd/analyst

test-defog: ## Measure on Defog's questions, in the folder DEFOG
	DEFOG=$(abspath $(DEFOG)) go test -tags defog -count 1 -v -run Defog ./internal/...

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(subst bin/golangci-lint-,,$@)
	mv bin/golangci-lint $@
