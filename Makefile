DEV := toolchain/dev
PYTHON := toolchain/python
TORCH := toolchain/torch

VERSION := $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
NAME = bushel-$(subst /,-,$(VERSION))-linux-$(shell uname -m)$(if $(CUDA),-cuda)
PREFIX ?= ~/.local
ROOT = $(DESTDIR)$(if $(filter ~%,$(firstword $(PREFIX))),$(HOME)$(patsubst ~%,%,$(PREFIX)),$(PREFIX))
INSTALLED := bin/bushel lib/bushel share/doc/bushel share/bash-completion/completions/bushel \
	share/zsh/site-functions/_bushel share/fish/vendor_completions.d/bushel.fish

.PHONY: build-cuda stage dist test-dist install uninstall bench-gpu
.PHONY: accuracy bench build test test-race test-train chaos bench-fleet demo lint generate

build:
	$(DEV) go build -ldflags "-X bushel/internal/release.Version=$(VERSION) -extld \"'$(CURDIR)/toolchain/link'\"" -o bin/bushel ./cmd/bushel

# bin/bushel finds the libraries by itself from then on.
build-cuda: build
	toolchain/cuda lib/bushel/cuda

# The unpacked archive. CUDA=1 adds the libraries for a GPU.
stage: $(if $(CUDA),build-cuda,build)
	@rm -rf dist/bushel-*/
	$(DEV) go run ./toolchain/stage $(if $(CUDA),-cuda) dist/$(NAME)

dist: stage
	$(DEV) go run ./toolchain/stage -compress dist/$(NAME)

test-dist: dist
	toolchain/stage/check dist/$(NAME).tar.gz

install: stage
	@$(MAKE) --no-print-directory uninstall
	mkdir -p "$(ROOT)" && cp -R dist/$(NAME)/bin dist/$(NAME)/lib dist/$(NAME)/share "$(ROOT)"

uninstall:
	rm -rf $(foreach path,$(INSTALLED),"$(ROOT)/$(path)")

bench-gpu: build-cuda
	@python3 bench/gpu.py $(ARGS)

test:
	$(DEV) go test -timeout 14m ./...

# The packages in which goroutines share state.
test-race:
	$(DEV) go test -race -timeout 10m ./internal/bus ./internal/coordination ./internal/server/... ./internal/listen \
		./ingest/... ./detect ./track ./aggregate ./app/flights ./app/dashboard

# Trains a few steps, exports, and checks the files with the binary. The first run installs PyTorch.
test-train: build
	$(TORCH) pytest --quiet train
	$(PYTHON) mypy --python-executable "$$($(TORCH) sh -c 'command -v python')" train bench/gpu_torch.py

# The long form of the chaos tests: 50 kills on one NATS server, then 50 on a cluster of three.
SEED ?= 1
chaos:
	$(DEV) go test ./eval/fleettest -run Chaos -v -count 1 -timeout 40m -chaos.kills 50 -chaos.seed $(SEED)

# Lag, cost and memory of live streams. VIDEO names a 720p30 flight with 1 s GOPs; without it, one is simulated.
bench-fleet:
	$(DEV) go test ./eval/fleettest -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 90m -fleet.video '$(abspath $(VIDEO))'

demo: build
	bin/bushel demo

# Both print Markdown, and take their script's options: make accuracy ARGS='--seeds 0 --sections flights'
accuracy: build
	@$(PYTHON) python bench/accuracy.py $(ARGS)

bench: build
	@$(PYTHON) python bench/speed.py $(ARGS)

lint:
	$(DEV) golangci-lint run
	$(PYTHON) ruff check .
	$(PYTHON) ruff format --check .
	$(PYTHON) mypy

# Rewrites schemas/*.pb.go after a change to a .proto file.
generate:
	$(DEV) go build -o bin/ google.golang.org/protobuf/cmd/protoc-gen-go
	$(DEV) protoc --plugin=bin/protoc-gen-go --go_out=. --go_opt=module=bushel schemas/*.proto internal/onnx/*.proto
