package image

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const agentName = "rundata-agent"

// AgentVariable names the agent's binary where it is not beside rundata's.
const AgentVariable = "RUNDATA_AGENT"

var machines = map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}

// readAgents returns the agent's binaries. A checkout has one, and an installed
// copy one for each architecture, since the engine's need not be the host's.
func readAgents() ([][]byte, error) {
	if path := os.Getenv(AgentVariable); path != "" {
		agent, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("read the agent that %s names: %w", AgentVariable, err)
		}
		return [][]byte{agent}, nil
	}
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find %s: %w", agentName, err)
	}
	return readAgentsBeside(self)
}

func readAgentsBeside(program string) (agents [][]byte, err error) {
	if program, err = filepath.EvalSymlinks(program); err != nil {
		return nil, fmt.Errorf("find %s: %w", agentName, err)
	}
	dir := filepath.Dir(program)
	for _, suffix := range []string{"-amd64", "-arm64", ""} {
		agent, err := os.ReadFile(filepath.Join(dir, agentName+suffix))
		if err == nil {
			agents = append(agents, agent)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if len(agents) == 0 {
		return nil, fmt.Errorf("%s has no %s: keep rundata with the files that came beside it, and link to it in place of copying it", dir, agentName)
	}
	return agents, nil
}

// agentFor picks the agent that an engine can run without emulation.
func agentFor(agents [][]byte, arch string) ([]byte, error) {
	for _, agent := range agents {
		binary, err := elf.NewFile(bytes.NewReader(agent))
		if err != nil {
			return nil, fmt.Errorf("%s is not a Linux program: %w", agentName, err)
		}
		if want, known := machines[arch]; binary.Machine == want || !known && len(agents) == 1 {
			return agent, nil
		}
	}
	return nil, fmt.Errorf("no %s is built for %s, which the Docker engine runs on: `make install` writes one for amd64 and one for arm64", agentName, arch)
}
