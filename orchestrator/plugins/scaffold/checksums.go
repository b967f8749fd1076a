package scaffold

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// checksumsFile lies in a copy of the API, and lists its files as rundata wrote
// them, in the format of sha256sum. It is how an update tells an old file from an
// edited one. The first release wrote none, so its lists are in the folder release1.
const checksumsFile = "SHA256SUMS"

// checksum ignores CRLF, which git may have put in.
func checksum(content []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))))
}

// checksums lists the files below a folder.
func (f files) checksums(folder string) []byte {
	var list []byte
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if inner, isInside := strings.CutPrefix(name, folder+"/"); isInside {
			list = fmt.Appendf(list, "%s  %s\n", checksum(f[name]), inner)
		}
	}
	return list
}

// originals maps a path to the checksums that rundata is known to have written there.
type originals map[string][]string

// add reads a folder's list. A damaged line is skipped, which at worst makes a file look edited.
func (o originals) add(folder string, list []byte) {
	for line := range strings.Lines(string(list)) {
		sum, inner, found := strings.Cut(strings.TrimSpace(line), "  ")
		if found && fs.ValidPath(inner) && inner != checksumsFile {
			name := folder + "/" + inner
			o[name] = append(o[name], sum)
		}
	}
}
