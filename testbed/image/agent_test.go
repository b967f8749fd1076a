package image

import (
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheEnginesAgentIsFoundThroughALink(t *testing.T) {
	installed, link := t.TempDir(), filepath.Join(t.TempDir(), "rundata")
	require.NoError(t, os.WriteFile(filepath.Join(installed, "rundata"), nil, 0o755))
	require.NoError(t, os.Symlink(filepath.Join(installed, "rundata"), link))
	_, err := readAgentsBeside(link)
	require.ErrorContains(t, err, "has no rundata-agent")

	programs := map[string][]byte{}
	for arch, machine := range machines {
		header := elf.Header64{Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Machine: uint16(machine), Version: 1}
		programs[arch], err = binary.Append(nil, binary.LittleEndian, header)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(installed, "rundata-agent-"+arch), programs[arch], 0o755))
	}
	agents, err := readAgentsBeside(link)
	require.NoError(t, err)
	for arch, want := range programs {
		agent, err := agentFor(agents, arch)
		require.NoError(t, err)
		assert.Equal(t, want, agent, arch)
	}
	_, err = agentFor(agents, "riscv64")
	require.ErrorContains(t, err, "built for riscv64")
	_, err = agentFor([][]byte{programs["amd64"]}, "arm64")
	require.ErrorContains(t, err, "built for arm64")
}
