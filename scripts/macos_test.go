package scripts

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

// Checking types from source takes seconds, where compiling every dependency for macOS takes minutes.
func TestCodeAndTestsTypeCheckForMacOS(t *testing.T) {
	if testing.Short() {
		t.Skip("reads every dependency, and -short was given")
	}
	loaded, err := packages.Load(&packages.Config{
		Mode:  packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes,
		Env:   append(os.Environ(), "GOOS=darwin", "GOARCH=arm64", "CGO_ENABLED=0"),
		Tests: true,
	}, "rundata/...")
	require.NoError(t, err)
	require.NotEmpty(t, loaded)
	require.Zero(t, packages.PrintErrors(loaded))
}
