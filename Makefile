DEV := toolchain/dev
PYTHON := toolchain/python

.PHONY: build test demo lint generate

build:
	$(DEV) go build -o bin/bushel ./cmd/bushel

test:
	$(DEV) go test -timeout 14m ./...

demo: build
	bin/bushel demo

lint:
	$(DEV) golangci-lint run
	$(PYTHON) ruff check .
	$(PYTHON) ruff format --check .
	$(PYTHON) mypy

# Rewrites schemas/*.pb.go after a change to a .proto file.
generate:
	$(DEV) go build -o bin/ google.golang.org/protobuf/cmd/protoc-gen-go
	$(DEV) protoc --plugin=bin/protoc-gen-go --go_out=. --go_opt=module=bushel schemas/*.proto
