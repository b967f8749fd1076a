package image

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
)

const agentName = "rundata-agent"

// AgentVariable names the agent's binary where it is not beside rundata's.
const AgentVariable = "RUNDATA_AGENT"

func readAgent() ([]byte, error) {
	path := os.Getenv(AgentVariable)
	if path == "" {
		self, err := os.Executable()
		if err == nil {
			self, err = filepath.EvalSymlinks(self)
		}
		if err != nil {
			return nil, fmt.Errorf("find %s: %w", agentName, err)
		}
		path = filepath.Join(filepath.Dir(self), agentName)
	}
	agent, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s belongs beside rundata, where `make build` puts it: %w", agentName, err)
	}
	return agent, nil
}

// checkArchitecture refuses an agent that would run emulated, if at all.
func checkArchitecture(agent []byte, arch string) error {
	binary, err := elf.NewFile(bytes.NewReader(agent))
	if err != nil {
		return fmt.Errorf("%s is not a Linux program: %w", agentName, err)
	}
	if want, known := map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}[arch]; known && binary.Machine != want {
		return fmt.Errorf("%s is built for %v, and the Docker engine runs on %s: build it with GOARCH=%[3]s", agentName, binary.Machine, arch)
	}
	return nil
}
