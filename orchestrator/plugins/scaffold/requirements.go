package scaffold

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const requirementsFile = "requirements.txt"

var (
	// exactPin is what follows a package's name in a line that asks for one plain version, and nothing else.
	exactPin = regexp.MustCompile(`^\s*==\s*(\d+(?:\.\d+)*)\s*(?:#.*)?$`)
	// otherFile is a line that takes requirements or constraints from elsewhere.
	otherFile = regexp.MustCompile(`(?m)^\s*(-r|-c|--requirement|--constraint)`)
)

func pythonFiles() (files, error) {
	f := files{}
	return f, f.add(starters, "python", ".")
}

func planPythonLibraries(dir folder, fresh files) (planned Report, err error) {
	err = planned.amend(dir, requirementsFile, func(text []byte) ([]byte, error) {
		for need := range strings.FieldsSeq(string(fresh[requirementsFile])) {
			var settled bool
			if text, settled = raisePin(text, need); !settled {
				note := fmt.Sprintf("see that %s gives %s or later, as the API is tested with", requirementsFile, need)
				planned.Notes = append(planned.Notes, note)
			}
		}
		return text, nil
	})
	return planned, err
}

// raisePin makes a requirements file ask for at least need, which is
// NAME==VERSION. It does not guess at a range, an address or another file.
func raisePin(text []byte, need string) (_ []byte, settled bool) {
	name, least, _ := strings.Cut(need, "==")
	// To pip, a name's case and its kind of separator mean nothing.
	anySpelling := strings.NewReplacer("_", "[-_.]", "-", "[-_.]").Replace(name)
	lines := regexp.MustCompile(`(?im)^[ \t]*`+anySpelling+`([^\w.\n-].*|)$`).FindAllSubmatchIndex(text, -1)
	switch {
	case len(lines) > 1, len(lines) == 0 && otherFile.Match(text):
		return text, false
	case len(lines) == 0:
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			need = "\n" + need
		}
		return slices.Concat(text, []byte(need+"\n")), true
	}

	afterName, lineEnd := lines[0][2], lines[0][3]
	pin := exactPin.FindSubmatchIndex(text[afterName:lineEnd])
	if pin == nil {
		return text, false
	}
	from, to := afterName+pin[2], afterName+pin[3]
	if slices.Compare(versionNumbers(string(text[from:to])), versionNumbers(least)) >= 0 {
		return text, true
	}
	return slices.Concat(text[:from], []byte(least), text[to:]), true
}

func versionNumbers(version string) (numbers []int) {
	for part := range strings.SplitSeq(version, ".") {
		number, _ := strconv.Atoi(part) // It is digits, and too many give the largest int.
		numbers = append(numbers, number)
	}
	return numbers
}
