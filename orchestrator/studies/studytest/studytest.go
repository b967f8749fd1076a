// Package studytest is for tests that hold the manual's figures to the simulator.
package studytest

import (
	"os"
	"runtime"
	"strings"
	"testing"
)

// Whole says that every figure is to be checked, and not only a cheap few.
func Whole() bool { return os.Getenv("RUNDATA_WHOLE_STUDIES") != "" }

// Manual is a page of the manual.
type Manual string

// Open reads a page, and skips the test where the simulator would not give its figures.
func Open(t *testing.T, path string) Manual {
	t.Helper()
	if testing.Short() {
		t.Skip("simulates at length")
	}
	if runtime.GOARCH != "amd64" {
		t.Skip("other processors fuse a multiplication with an addition, and a last bit can reorder a tie")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return Manual(text)
}

// Has fails the test unless the page has the text.
func (m Manual) Has(t *testing.T, text string) {
	t.Helper()
	if !strings.Contains(string(m), text) {
		t.Errorf("the manual lacks what the simulator gives:\n%s", text)
	}
}
