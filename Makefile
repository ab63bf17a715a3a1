GOLANGCI_LINT := bin/golangci-lint-v2.15.0
# Tests behind these tags need other programs, data, a model or minutes, and have targets of their own.
TAGS := answers,browser,chaos,defog,deploy,engines,incidents,metricflow,model,timescale,recordings
INVESTIGATIONS ?= 2000
SEED ?= 0
# A count, since Go 1.26 can report the end of a duration as a failure (golang/go#75804).
FUZZTIME ?= 100000x
VERSION ?= $(shell git describe --tags --always --dirty)
ARCHIVE = analyst-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)
BENCH := go test -run '^$$' -timeout 30m
ENGINES := $(CURDIR)/bin/engines
METRICFLOW_TEST := METRICFLOW_PREPARED=$(CURDIR)/bin/metricflow go test -tags metricflow
VENV := $(CURDIR)/bin/venv/bin

.PHONY: help test-metricflow bench-metrics build dist test lint verify test-browser test-deploy test-python chaos fuzz test-model test-defog \
	test-engines test-recordings \
	test-answers test-incidents test-timescale bench bench-files bench-limits bench-recovery bench-notes bench-trust bench-gym profile

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/analyst
	go build -o bin/analyst ./cmd/analyst

dist: ## Build a release archive for this system, in dist
	rm -rf dist/$(ARCHIVE)
	go build -ldflags '-s -w -X analyst/internal/app.release=$(VERSION)' -trimpath -o dist/$(ARCHIVE)/analyst ./cmd/analyst
	git archive HEAD README.md CHANGELOG.md LICENSE docs deploy/helm charts/font/README.md api/web/static/vendor/LICENSES.txt | tar -x -C dist/$(ARCHIVE)
	tar -czf dist/$(ARCHIVE).tar.gz -C dist $(ARCHIVE)

test: ## Run the tests, with the race detector
	go test -race ./...

lint: $(GOLANGCI_LINT) api/web/node_modules $(VENV) ## Lint and type-check the Go, JavaScript and Python
	go vet -tags $(TAGS) ./...
	$(GOLANGCI_LINT) run --build-tags $(TAGS)
	go mod tidy -diff
	cd api/web && npm run --silent lint
	cd clients/python && $(VENV)/ruff check && $(VENV)/ruff format --check && $(VENV)/mypy

verify: lint test test-engines test-browser test-deploy test-python ## Do what CI does
	go test -run 'Solving|OnSQLite' ./internal/gym ./internal/semantic
	$(MAKE) chaos INVESTIGATIONS=300

test-engines: $(ENGINES)/mysql $(ENGINES)/trino $(ENGINES)/snowflake ## Test on MySQL, MariaDB, Trino and an emulator of Snowflake
	ANALYST_ENGINES=$(ENGINES) PATH="$$PATH:/usr/sbin" go test -tags engines -count 1 -timeout 20m \
		./internal/warehouse/mysql ./internal/warehouse/trino ./internal/warehouse/snowflake

test-browser: api/web/node_modules ## Test the page in Chromium
	go test -tags browser ./api/web

test-deploy: ## Test the chart, dashboards and alerts on a real kube-apiserver and Prometheus
	go test -tags deploy -count 1 -run '^TestDeploy' ./e2e

test-python: build $(VENV) ## Drive the gym with OpenEnv's tools and our client
	cd clients/python && ANALYST_BIN=$(CURDIR)/bin/analyst $(VENV)/pytest --quiet

chaos: ## Run INVESTIGATIONS through real processes under faults, from SEED
	go test -tags chaos -count 1 -timeout 30m -v -run '^TestChaos$$' ./e2e -investigations $(INVESTIGATIONS) -seed $(SEED)

fuzz: ## Run each fuzz test for FUZZTIME
	@set -e; git grep -o '^func Fuzz[A-Za-z]*' | sed 's|/[^/]*:func | |' | while read -r package name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x "./$$package"; done

test-model: ## Have the model at OPENAI_BASE_URL drive the loop on the demo
	go test -tags model -count 1 -timeout 60m -v -run RealModel ./e2e

test-defog: ## Measure on Defog's questions, in the folder DEFOG
	DEFOG=$(abspath $(DEFOG)) go test -tags defog -count 1 -v -run Defog ./internal/...

test-metricflow: bin/metricflow/cases.json ## Compare with MetricFlow, on its cases in the folder METRICFLOW and on random queries
	$(METRICFLOW_TEST) -count 1 -v -run MetricFlow ./internal/semantic ./internal/warehouse/...

test-answers: ## Measure the figure check on a model's answers, in the file ANSWERS
	ANSWERS=$(abspath $(ANSWERS)) go test -tags answers -count 1 -v -run RealAnswers ./internal/check/figures

test-incidents: ## Measure explain_change on the real incidents in the file INCIDENTS
	INCIDENTS=$(abspath $(INCIDENTS)) go test -tags incidents -count 1 -v -run Incidents ./internal/analysis/change

test-timescale: ## Test on a real TimescaleDB, in the empty database at TIMESCALE_URL
	go test -tags timescale -count 1 -v -run RealTimescale ./internal/warehouse/postgres

test-recordings: ## Replay the replies of real model servers, in the folder RECORDINGS
	RECORDINGS=$(abspath $(RECORDINGS)) go test -tags recordings -count 1 -v -run Recordings ./agent/openai

bench: ## Measure whole investigations against the floor, and at scale
	$(BENCH) -bench Speed -benchtime 1x ./e2e

bench-limits: ## Measure memory, time and fairness under the largest inputs
	$(BENCH) -bench Limits -benchtime 1x -p 1 ./internal/... ./e2e

bench-files: ## Measure a CSV file of 1 GB beside bare DuckDB, and memory on one of 10 GB
	$(BENCH) -bench 'Gigabyte|TenTimes' -benchtime 1x -v ./internal/warehouse/duckdb

bench-recovery: ## Measure how soon a killed worker is replaced, and a cancel takes effect
	$(BENCH) -bench 'Takeover|Cancel' -benchtime 20x ./e2e

bench-schedules: ## Measure 10,000 schedules that are due at once, and live questions meanwhile
	$(BENCH) -bench Schedules -benchtime 1x ./e2e

bench-notes: ## Measure what the notes on SQL cost beside their query, on 5 million rows
	$(BENCH) -bench FiveMillion -benchtime 5x ./internal/check/sqlcheck

bench-trust: ## Measure table search and explain_change
	$(BENCH) -bench TenThousand -p 1 ./internal/knowledge ./internal/analysis/change

bench-metrics: bin/metricflow/cases.json ## Measure compiling and running metrics beside MetricFlow
	$(METRICFLOW_TEST) -run '^$$' -timeout 30m -bench BesideMetricFlow -benchtime 1x ./internal/semantic

bench-gym: ## Measure the gym's speed and memory
	$(BENCH) -bench Steps -benchtime 20000x ./internal/gym
	$(BENCH) -bench OpenEpisodes -benchtime 1x ./internal/gym

profile: ## Write CPU profiles of a busy API and worker to bin
	mkdir -p bin
	$(BENCH) -bench Profile -benchtime 1x ./e2e -profiles $(CURDIR)/bin

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(subst bin/golangci-lint-,,$@)
	mv bin/golangci-lint $@

$(ENGINES)/mysql $(ENGINES)/trino:
	micromamba create --yes --quiet --prefix $@ --override-channels --channel conda-forge $(@F)-server

$(ENGINES)/snowflake:
	python3 -m venv $@
	$@/bin/pip install --quiet 'fakesnow[server]==0.12.1' 'snowflake-connector-python<5' || { rm -r $@; exit 1; }

bin/metricflow/cases.json: internal/semantic/semantictest/prepare.py
	python3 -m venv bin/metricflow/venv
	bin/metricflow/venv/bin/pip install --quiet metricflow==0.213.0
	bin/metricflow/venv/bin/python $< $(METRICFLOW) bin/metricflow

api/web/node_modules: api/web/package-lock.json
	cd api/web && npm ci --ignore-scripts --no-audit --no-fund

$(VENV): clients/python/pyproject.toml
	python3 -m venv bin/venv
	$(VENV)/pip install --quiet --editable 'clients/python[dev]'
	touch $@
