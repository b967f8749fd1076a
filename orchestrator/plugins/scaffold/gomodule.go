package scaffold

import (
	"bytes"
	"errors"
	"go/version"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"rundata/orchestrator/policy"
)

// goFiles makes the copy of the API the module rundata, and the folder a module that requires it.
func goFiles() (files, error) {
	f := files{}
	if err := errors.Join(f.add(starters, "golang", "."), f.add(policy.Source, ".", "sdk/orchestrator/policy")); err != nil {
		return nil, err
	}
	// A file named go.mod could not have been embedded.
	f["sdk/go.mod"] = f["go.mod.txt"]
	f["go.sum"] = f["go.sum.txt"]
	f["go.mod"] = append(bytes.Replace(f["go.mod.txt"], []byte("module rundata"), []byte("module mypolicy"), 1),
		"\nrequire rundata v0.0.0\n\nreplace rundata => ./sdk\n"...)
	for name := range f {
		onlyOurs := strings.HasSuffix(name, "_test.go") || path.Base(name) == "source.go"
		if path.Ext(name) == ".txt" || strings.HasPrefix(name, "sdk/") && onlyOurs {
			delete(f, name)
		}
	}
	return f, nil
}

func requireGoCopy(dir folder) error {
	text, _, err := dir.read("go.mod")
	if err != nil {
		return err
	}
	module, err := modfile.Parse("go.mod", text, nil)
	if err != nil {
		return err
	}
	isCopy := func(r *modfile.Replace) bool { return r.Old.Path == "rundata" && path.Clean(r.New.Path) == "sdk" }
	if !slices.ContainsFunc(module.Replace, isCopy) {
		return errors.New("it uses no copy of the API: go.mod lacks the line `replace rundata => ./sdk`")
	}
	return nil
}

// planGoLibraries leaves go.mod and go.sum alone unless the API's own needs have changed.
func planGoLibraries(dir folder, fresh files) (planned Report, err error) {
	if dir.has("vendor") {
		planned.Notes = append(planned.Notes, "vendor/ still holds the old API: run `go mod vendor`")
	}
	needs := fresh["sdk/go.mod"]
	oldNeeds, _, err := dir.read("sdk/go.mod")
	if err != nil || checksum(oldNeeds) == checksum(needs) {
		return planned, err
	}
	err = errors.Join(
		planned.amend(dir, "go.sum", func(text []byte) ([]byte, error) { return addLines(text, fresh["go.sum"]), nil }),
		planned.amend(dir, "go.mod", func(text []byte) ([]byte, error) { return raiseModule(text, needs) }),
	)
	return planned, err
}

// raiseModule makes a go.mod ask for at least the versions that another does.
// The go command refuses to build one that asks for less than a dependency.
func raiseModule(text, needsText []byte) ([]byte, error) {
	module, err := modfile.Parse("go.mod", text, nil)
	if err != nil {
		return nil, err
	}
	needs, err := modfile.Parse("sdk/go.mod", needsText, nil)
	if err != nil {
		return nil, err
	}
	unchanged := modfile.Format(module.Syntax)

	if module.Go == nil || version.Compare("go"+module.Go.Version, "go"+needs.Go.Version) < 0 {
		err = module.AddGoStmt(needs.Go.Version)
	}
	for _, need := range needs.Require {
		at := slices.IndexFunc(module.Require, func(r *modfile.Require) bool { return r.Mod.Path == need.Mod.Path })
		if at < 0 {
			module.AddNewRequire(need.Mod.Path, need.Mod.Version, true)
		} else if semver.Compare(module.Require[at].Mod.Version, need.Mod.Version) < 0 {
			err = errors.Join(err, module.AddRequire(need.Mod.Path, need.Mod.Version))
		}
	}
	raised := modfile.Format(module.Syntax)
	if bytes.Equal(raised, unchanged) {
		return text, err // in the user's own layout
	}
	return raised, err
}

// addLines returns a go.sum with the lines of another that it lacks.
func addLines(text, wanted []byte) []byte {
	lines := strings.FieldsFunc(string(text), isLineEnd)
	had := len(lines)
	for line := range strings.FieldsFuncSeq(string(wanted), isLineEnd) {
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if len(lines) == had {
		return text
	}
	slices.Sort(lines)
	return []byte(strings.Join(lines, "\n") + "\n")
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }
