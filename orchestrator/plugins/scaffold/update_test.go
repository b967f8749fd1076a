package scaffold

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/plugins"
)

const release1 = "../../cmd/rundata/testdata/release1/starter-"

// oldFolder returns a copy of what the first release wrote.
func oldFolder(t *testing.T, lang language) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(release1+lang.name)))
	return dir
}

func contents(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			all[name] = read(t, dir, name)
		}
		return err
	}))
	return all
}

func save(t *testing.T, dir, name, text string) {
	require.NoError(t, folder(dir).replace(name, []byte(text)))
}

func mustUpdate(t *testing.T, dir string, force bool) Report {
	report, err := Update(t.Context(), dir, force)
	require.NoError(t, err)
	return report
}

func requireRefused(t *testing.T, dir string, force bool, want string) {
	t.Helper()
	before := contents(t, dir)
	report, err := Update(t.Context(), dir, force)
	require.ErrorContains(t, err, want)
	require.Empty(t, report.Changes)
	require.Equal(t, before, contents(t, dir))
}

func inBothLanguages(t *testing.T, test func(t *testing.T, lang language, dir string)) {
	for _, lang := range []language{golang, python} {
		t.Run(lang.name, func(t *testing.T) { test(t, lang, oldFolder(t, lang)) })
	}
}

// apiFile is a file that the first release had, and that has changed since.
var apiFile = map[string]string{"go": "sdk/orchestrator/policy/state.go", "python": "rundata/policy/_state.py"}

func TestUpdateRefreshesTheCopyAndReportsEveryChange(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, lang language, dir string) {
		save(t, dir, lang.copy+"/notes.txt", "mine")
		want := contents(t, dir)
		fresh, err := lang.files()
		require.NoError(t, err)

		for _, change := range mustUpdate(t, dir, false).Changes {
			if change.Backup != "" {
				require.Contains(t, []string{"go.mod", "go.sum", "requirements.txt"}, change.Path)
				want[change.Backup] = want[change.Path]
			} else {
				require.True(t, strings.HasPrefix(change.Path, lang.copy+"/"), change.Path)
			}
			require.NotEqual(t, want[change.Path], read(t, dir, change.Path))
			want[change.Path] = read(t, dir, change.Path)
		}
		require.Equal(t, want, contents(t, dir))
		for name, content := range fresh {
			if strings.HasPrefix(name, lang.copy+"/") {
				assert.Equal(t, string(content), read(t, dir, name))
			}
		}
		assert.Empty(t, mustUpdate(t, dir, false), "the second time")
	})
}

func TestANewFolderIsUpToDateEvenWithCRLF(t *testing.T) {
	for _, lang := range []string{"go", "python"} {
		dir := t.TempDir()
		require.NoError(t, New(dir, "mine", lang))
		assert.Empty(t, mustUpdate(t, dir, false))
		for name, text := range contents(t, dir) {
			save(t, dir, name, strings.ReplaceAll(text, "\n", "\r\n"))
		}
		assert.Empty(t, mustUpdate(t, dir, false))
	}
}

func TestAnEditedCopyIsReplacedOnlyByForceAndNeverLost(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, lang language, dir string) {
		name := apiFile[lang.name]
		for _, text := range []string{"first edit", "second edit"} {
			save(t, dir, name, text)
			requireRefused(t, dir, false, "edited, in "+name+"; --force")
			mustUpdate(t, dir, true)
			assert.Contains(t, read(t, dir, name), "Changes")
		}
		assert.Equal(t, "first edit", read(t, dir, backupFolder, name))
		assert.Equal(t, "second edit", read(t, dir, backupFolder, name+".2"))
	})
}

func TestAUsersFileInTheWayOfANewOneCountsAsAnEdit(t *testing.T) {
	dir := oldFolder(t, golang)
	save(t, dir, "sdk/orchestrator/policy/options.go", "package policy")
	requireRefused(t, dir, false, "edited, in sdk/orchestrator/policy/options.go;")
}

func TestFilesThatTheAPIHasDroppedAreRemoved(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, New(dir, "mine", "python"))
	want := contents(t, dir)
	older := files{"rundata/gone.py": []byte("old"), "rundata/../main.py": []byte(want["main.py"])}
	save(t, dir, "rundata/"+checksumsFile, "a damaged line\n"+string(older.checksums("rundata")))

	save(t, dir, "rundata/gone.py", "edited")
	requireRefused(t, dir, false, "edited, in rundata/gone.py;")
	save(t, dir, "rundata/gone.py", "old")
	mustUpdate(t, dir, false)
	assert.Equal(t, want, contents(t, dir))
}

func TestAnUpdateInterruptedAtAnyStepIsCompletedByTheNext(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, lang language, whole string) {
		steps := len(mustUpdate(t, whole, false).Changes)
		for made := range steps {
			dir := oldFolder(t, lang)
			planned, err := planUpdate(folder(dir), false)
			require.NoError(t, err)
			for _, change := range planned.Changes[:made] {
				require.NoError(t, folder(dir).apply(&change))
			}
			require.Len(t, mustUpdate(t, dir, false).Changes, steps-made)
			require.True(t, maps.Equal(contents(t, whole), contents(t, dir)), "after %d steps", made)
		}
	})
}

func TestWhatIsNoPolicyIsLeftAlone(t *testing.T) {
	for want, names := range map[string]map[string]string{
		"neither go.mod nor main.py":    {"notes.txt": ""},
		"both go.mod and main.py":       {"go.mod": "module m", "main.py": ""},
		"no copy of the API in rundata": {"main.py": "", "requirements.txt": ""},
		"go.mod lacks the line":         {"go.mod": "module m\nreplace rundata => ../checkout\n", "sdk/go.mod": ""},
		"go.mod:1":                      {"go.mod": "nonsense"},
	} {
		dir := t.TempDir()
		for name, text := range names {
			save(t, dir, name, text)
		}
		requireRefused(t, dir, true, want)
	}
	missing := filepath.Join(t.TempDir(), "missing")
	_, err := Update(t.Context(), missing, true)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.NoFileExists(t, missing)
}

func TestUpdateWritesThroughNoLink(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, lang language, dir string) {
		shared := filepath.Join(t.TempDir(), "shared")
		require.NoError(t, os.Rename(filepath.Join(dir, lang.copy), shared))
		require.NoError(t, os.Symlink(shared, filepath.Join(dir, lang.copy)))
		requireRefused(t, dir, true, lang.copy+" is a link")
		assert.Equal(t, contents(t, release1+lang.name+"/"+lang.copy), contents(t, shared))
	})
}

func TestUpdateWaitsForABuild(t *testing.T) {
	dir := oldFolder(t, golang)
	build, err := plugins.LockFolder(t.Context(), dir)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = Update(ctx, dir, false)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	require.NoError(t, build.Close())
	assert.NotEmpty(t, mustUpdate(t, dir, false).Changes)
}

func TestAModuleWithOlderLibrariesBuildsAfterAnUpdate(t *testing.T) {
	dir := newFolder(t, "go")
	const old = "\n\ngo 1.21\n\nrequire google.golang.org/grpc v1.50.0 // my comment\n"
	save(t, dir, "go.mod", "module mine"+old+"require rundata v0.0.0\nreplace rundata => ./sdk\n")
	save(t, dir, "go.sum", "example.com/mine v1.0.0 h1:AAAA\n")
	save(t, dir, "sdk/go.mod", "module rundata"+old)
	mustUpdate(t, dir, true)

	_, err := decide(t, dir, twoTasks())
	require.NoError(t, err)
	assert.Contains(t, read(t, dir, "go.mod"), "my comment")
	assert.Contains(t, read(t, dir, "go.sum"), "example.com/mine")
	assert.Contains(t, read(t, dir, backupFolder, "go.mod"), "v1.50.0")
}

func TestNewerModulesAreNotLowered(t *testing.T) {
	const mine = "module mine\ngo 1.99\nrequire   example.com/a v1.10.0\n"
	raised, err := raiseModule([]byte(mine), []byte("module rundata\ngo 1.26.0\nrequire example.com/a v1.9.0\n"))
	require.NoError(t, err)
	assert.Equal(t, mine, string(raised))
}

func TestRaisePin(t *testing.T) {
	const need = "some_lib==1.10.0"
	for before, want := range map[string]string{
		"":                                 need + "\n",
		"numpy\nsome_lib_extra==1":         "numpy\nsome_lib_extra==1\n" + need + "\n",
		"a\nSome-Lib == 1.9 # why\r\nb\n":  "a\nSome-Lib == 1.10.0 # why\r\nb\n",
		"# some_lib==1\nsome_lib==1.9\r\n": "# some_lib==1\nsome_lib==1.10.0\r\n",
		"some_lib==2.0\n":                  "some_lib==2.0\n",
	} {
		after, settled := raisePin([]byte(before), need)
		assert.Equal(t, want, string(after))
		assert.True(t, settled, before)
	}
	for _, unclear := range []string{
		"some_lib\n", "some_lib>=1.2\n", "some_lib==1.2 \\\n --hash=sha256:0\n", "-r base.txt\n", "some_lib==1\nsome_lib==2\n",
	} {
		after, settled := raisePin([]byte(unclear), need)
		assert.Equal(t, unclear, string(after))
		assert.False(t, settled, unclear)
	}
}

func TestUpdateRaisesOldPinsAndNotesWhatItCannotJudge(t *testing.T) {
	dir := oldFolder(t, python)
	const mine = "numpy\ngrpcio>=1\nprotobuf==4.0\n"
	save(t, dir, requirementsFile, mine)
	report := mustUpdate(t, dir, false)

	pins := strings.Fields(read(t, "python", requirementsFile))
	assert.Equal(t, append([]string{"numpy", "grpcio>=1"}, pins[1:]...), strings.Fields(read(t, dir, requirementsFile)))
	assert.Equal(t, mine, read(t, dir, backupFolder, requirementsFile))
	require.Len(t, report.Notes, 1)
	assert.Contains(t, report.Notes[0], pins[0])
}
