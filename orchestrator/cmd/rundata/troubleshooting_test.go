package main

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// People find a remedy by searching the page for the words that they were shown.
func TestTroubleshootingQuotesMessagesThatExist(t *testing.T) {
	checkout := os.DirFS("../../..")
	var source strings.Builder
	for _, top := range []string{"orchestrator", "testbed", "edgeagent", "workloads", "topologies"} {
		require.NoError(t, fs.WalkDir(checkout, top, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			text, err := fs.ReadFile(checkout, path)
			source.Write(text)
			return err
		}))
	}
	page, err := fs.ReadFile(checkout, "docs/troubleshooting.md")
	require.NoError(t, err)
	quotes := regexp.MustCompile("(?m)^\\| `([^`-][^`]*)`").FindAllSubmatch(page, -1)
	require.NotEmpty(t, quotes)
	for _, quote := range quotes {
		found := strings.Contains(source.String(), string(quote[1]))
		assert.True(t, found, "no message says %q", quote[1])
	}
}
