package plugins

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/go-plugin"

	"rundata/orchestrator/policy/policyv1"
)

const maxHandshake = 4096

// handshakeLine is go-plugin's CORE|VERSION|NETWORK|ADDRESS|PROTOCOL.
var handshakeLine = regexp.MustCompile(`^(\d+)\|(\d+)\|(\w+)\|([^|]*)\|?(\w*)`)

// stdoutGuard reads a policy's standard output, which must be one handshake
// that the host can accept and nothing else.
type stdoutGuard struct {
	handshake chan string
	abort     func(error)
	line      []byte
	pastLine  bool
}

func newStdoutGuard(abort func(error)) *stdoutGuard {
	return &stdoutGuard{handshake: make(chan string, 1), abort: abort}
}

func (g *stdoutGuard) Write(p []byte) (int, error) {
	stray := p
	if !g.pastLine {
		var line []byte
		line, stray, g.pastLine = bytes.Cut(p, []byte("\n"))
		g.line = append(g.line, line...)
		if g.pastLine = g.pastLine || len(g.line) > maxHandshake; !g.pastLine {
			return len(p), nil
		}
		if err := checkHandshake(string(g.line)); err != nil {
			g.abort(err)
		} else {
			g.handshake <- string(g.line)
		}
	}
	if len(stray) > 0 {
		g.abort(printed(string(stray)))
	}
	return len(p), nil
}

func printed(text string) error {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return fmt.Errorf("printed %.100q to standard output, which belongs to the plugin protocol; print to standard error", line)
}

func checkHandshake(line string) error {
	fields := handshakeLine.FindStringSubmatch(line)
	if fields == nil {
		return printed(line)
	}
	core, version, network, protocol := fields[1], fields[2], fields[3], fields[5]
	switch {
	case core != strconv.Itoa(plugin.CoreProtocolVersion):
		return fmt.Errorf("speaks go-plugin protocol version %s, and this rundata speaks version %d", core, plugin.CoreProtocolVersion)
	case version != fmt.Sprint(policyv1.Handshake.ProtocolVersion):
		return fmt.Errorf("speaks policy protocol version %s, and this rundata speaks version %d", version, policyv1.Handshake.ProtocolVersion)
	case protocol != string(plugin.ProtocolGRPC):
		return fmt.Errorf("does not offer gRPC: its handshake %q must end in |grpc", line)
	case network != "unix":
		return fmt.Errorf("listens on %s; it must listen on a Unix socket in $%s", network, plugin.EnvUnixSocketDir)
	}
	return nil
}

// checkSocket insists on the private folder, which alone keeps other users out.
func checkSocket(handshake, dir string) error {
	if socket := handshakeLine.FindStringSubmatch(handshake)[4]; filepath.Dir(socket) != filepath.Clean(dir) {
		return fmt.Errorf("listens on %q; its socket must be in $%s", socket, plugin.EnvUnixSocketDir)
	}
	return nil
}
