package scaffold

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rundata/orchestrator/plugins"
)

// Action is what an update does to a file.
type Action string

// The actions.
const (
	Added    Action = "added"
	Replaced Action = "replaced"
	Removed  Action = "removed"
)

// Change is one file that an update changed. Its paths are within the policy's folder.
type Change struct {
	Path   string
	Action Action
	// Backup holds the file as it was, if the user may have written any of it.
	Backup string

	before, after []byte
	needsBackup   bool
}

// Report is what an update did. It has no changes if the folder was up to date.
type Report struct {
	Changes []Change
	// Notes say what is left for the user to do.
	Notes []string
}

// Update brings the copy of the API in a policy's folder to this rundata's
// version, and raises the versions of the libraries that it needs. If the copy
// has been edited, it changes nothing, unless forced.
//
// It works out every change before it makes one, and makes each in one step. So
// an update that was interrupted is completed by the next. With an error, the
// report has the changes that were made.
func Update(ctx context.Context, dir string, force bool) (Report, error) {
	report, err := update(ctx, folder(dir), force)
	if err != nil {
		return report, fmt.Errorf("update policy %s: %w", dir, err)
	}
	return report, nil
}

func update(ctx context.Context, dir folder, force bool) (Report, error) {
	lock, err := plugins.LockFolder(ctx, string(dir))
	if err != nil {
		return Report{}, err
	}
	defer lock.Close()

	planned, err := planUpdate(dir, force)
	if err != nil {
		return Report{}, err
	}
	var done Report
	for _, change := range planned.Changes {
		if err := dir.apply(&change); err != nil {
			return done, fmt.Errorf("%w; mend that and update again", err)
		}
		done.Changes = append(done.Changes, change)
	}
	done.Notes = planned.Notes
	return done, nil
}

// planUpdate orders the changes so that the next update can take up from any of
// them. The libraries come first, since only an old copy prompts a look at them,
// and the checksums last, since they vouch for the old files.
func planUpdate(dir folder, force bool) (Report, error) {
	lang, err := dir.language()
	if err != nil {
		return Report{}, err
	}
	fresh, err := lang.files()
	if err != nil {
		return Report{}, err
	}
	ofCopy, err := planCopy(dir, lang, fresh)
	if err != nil || len(ofCopy) == 0 {
		return Report{}, err
	}
	if edited := editedPaths(ofCopy); len(edited) > 0 && !force {
		return Report{}, fmt.Errorf("its copy of the API has been edited, in %s; "+
			"--force replaces it and keeps your version in %s/", strings.Join(edited, ", "), backupFolder)
	}
	planned, err := lang.planLibraries(dir, fresh)
	if err != nil {
		return Report{}, err
	}
	planned.Changes = append(planned.Changes, ofCopy...)
	for _, change := range planned.Changes {
		if err := dir.refuseLinks(change.Path); err != nil {
			return Report{}, err
		}
	}
	return planned, nil
}

// planCopy looks only at files that some rundata wrote or would write. Any other is the user's.
func planCopy(dir folder, lang language, fresh files) ([]Change, error) {
	listPath := lang.copy + "/" + checksumsFile
	list, _, listErr := dir.read(listPath)
	firstList, firstErr := starters.ReadFile("release1/" + lang.name + ".sha256")
	if err := errors.Join(listErr, firstErr); err != nil {
		return nil, err
	}
	known := originals{}
	known.add(lang.copy, firstList)
	known.add(lang.copy, list)
	known.add(lang.copy, fresh[listPath])

	var changes []Change
	for _, name := range append(slices.Sorted(maps.Keys(known)), listPath) {
		before, exists, err := dir.read(name)
		if err != nil {
			return nil, err
		}
		after, wanted := fresh[name]
		change := Change{Path: name, before: before, after: after}
		switch {
		case exists && !wanted:
			change.Action = Removed
		case exists && checksum(before) != checksum(after):
			change.Action = Replaced
		case !exists && wanted:
			change.Action = Added
		default:
			continue
		}
		change.needsBackup = exists && name != listPath && !slices.Contains(known[name], checksum(before))
		changes = append(changes, change)
	}
	return changes, nil
}

func editedPaths(changes []Change) (paths []string) {
	for _, change := range changes {
		if change.needsBackup {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// amend plans a change to one of the user's own files, if edit makes any. A missing file is empty.
func (r *Report) amend(dir folder, name string, edit func([]byte) ([]byte, error)) error {
	before, exists, err := dir.read(name)
	if err != nil {
		return err
	}
	after, err := edit(before)
	if err != nil || slices.Equal(before, after) {
		return err
	}
	change := Change{Path: name, Action: Added, before: before, after: after, needsBackup: exists}
	if exists {
		change.Action = Replaced
	}
	r.Changes = append(r.Changes, change)
	return nil
}
