#!/usr/bin/env bash
# Regenerates the code of the policy and agent protocols, and the module
# files of the Go scaffold. Run it after changing a .proto file or the version of
# a module that orchestrator/policy imports. It needs Go and Python 3.10 or later.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=$PWD/.tools/generate
scaffold=$PWD/orchestrator/plugins/scaffold

python3 -m venv "$tools"
"$tools/bin/pip" install --quiet -r "$scaffold/python/requirements.txt" grpcio-tools==1.86.0
GOBIN=$tools/bin go install google.golang.org/protobuf/cmd/protoc-gen-go
GOBIN=$tools/bin go install google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2

PATH=$tools/bin:$PATH python -m grpc_tools.protoc \
	--proto_path=rundata/policy/v1=orchestrator/policy/policyv1 \
	--go_out=module=rundata:. --go-grpc_out=module=rundata:. \
	--python_out="$scaffold/python" --pyi_out="$scaffold/python" \
	rundata/policy/v1/policy.proto
# protoc's stubs use Mapping with no type arguments, which mypy --strict refuses.
stubs=$scaffold/python/rundata/policy/v1/policy_pb2.pyi
printf '# mypy: disable-error-code="type-arg"\n%s\n' "$(cat "$stubs")" >"$stubs"

PATH=$tools/bin:$PATH python -m grpc_tools.protoc \
	--proto_path=rundata/agent=edgeagent/api \
	--go_out=module=rundata:. --go-grpc_out=module=rundata:. \
	rundata/agent/agent.proto

# The scaffold's modules are rundata's own, less those that a policy does not need.
module=$(mktemp -d)
trap 'rm -rf "$module"' EXIT
mkdir "$module/orchestrator"
cp go.mod go.sum "$module"
cp -R orchestrator/policy "$module/orchestrator"
find "$module" -name '*_test.go' -delete
go -C "$module" mod tidy
cp "$module/go.mod" "$scaffold/golang/go.mod.txt"
cp "$module/go.sum" "$scaffold/golang/go.sum.txt"
