package spark

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// query is a made-up log of four Spark jobs. The third reads the second's shuffle under a stage ID of its own.
func query(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/query.log")
	require.NoError(t, err)
	return string(text)
}

// folderOf takes names and contents in turn.
func folderOf(t testing.TB, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		require.NoError(t, os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600))
	}
	return dir
}

func fileOf(t testing.TB, text string) string { return filepath.Join(folderOf(t, "log", text), "log") }

func mustLoad(t *testing.T, path string) Log {
	t.Helper()
	log, err := Load(path)
	require.NoError(t, err)
	return log
}

func TestShufflesTieJobsTogether(t *testing.T) {
	const ms = time.Millisecond
	log := mustLoad(t, "testdata/query.log")
	assert.True(t, log.Ended)
	assert.Zero(t, log.LeftOut)
	assert.Equal(t, []Job{
		{SparkJobs: 1, Stages: []Stage{{ID: 0, Tasks: []Task{{}}}}},
		{Submit: 2 * time.Second, SparkJobs: 2, Stages: []Stage{
			{ID: 1, Tasks: []Task{{4000 * ms, 8e6, 0, 3e6}, {2000 * ms, 6e6, 0, 1e6}}},
			{ID: 3, After: []int{0}, Reads: []int{0}, Tasks: []Task{{1500 * ms, 0, 3e6, 0}, {500 * ms, 70, 1e6, 0}, {250 * ms, 2e6, 0, 0}}},
		}},
		{Submit: 30 * time.Second, SparkJobs: 1, Stages: []Stage{
			{ID: 4, Tasks: []Task{{1000 * ms, 8e6, 0, 1e6}, {3000 * ms, 6e6, 0, 1e6}}},
			{ID: 5, After: []int{0}, Reads: []int{0}, Tasks: []Task{{100 * ms, 0, 5e5, 0}}},
		}},
	}, log.Jobs)
}

func TestALogIsTheSameHoweverItWasSaved(t *testing.T) {
	text := query(t)
	var gzipped bytes.Buffer
	packer := gzip.NewWriter(&gzipped)
	_, err := packer.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	packed := func(text string) string { return string(encoder.EncodeAll([]byte(text), nil)) }
	half := strings.Index(text, `{"Event":"SparkListenerJobStart","Job ID":2`)

	want := mustLoad(t, "testdata/query.log").Jobs
	for name, path := range map[string]string{
		"gzip":            fileOf(t, gzipped.String()),
		"zstd":            fileOf(t, packed(text)),
		"Windows":         fileOf(t, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n\r\n")),
		"still written":   fileOf(t, text[:len(text)-20]),
		"other events":    fileOf(t, `{"Event":"Own","Job ID":"seven"}`+"\n"+text),
		"a rolled folder": folderOf(t, "events_2_app.zstd", packed(text[half:]), "events_1_app.zstd", packed(text[:half]), "appstatus_app", ""),
	} {
		assert.Equal(t, want, mustLoad(t, path).Jobs, name)
	}
}

func TestOnlyWhatSucceededIsKept(t *testing.T) {
	const attempt = `{"Event":"SparkListenerTaskEnd","Stage ID":1,"Task End Reason":{"Reason":"ExceptionFailure"},"Task Info":{"Index":0}}` + "\n"
	text := strings.Replace(query(t), `{"Event":"SparkListenerTaskEnd","Stage ID":1,`, attempt+`{"Event":"SparkListenerTaskEnd","Stage ID":1,`, 1)
	text = strings.Replace(text, `34000,"Job Result":{"Result":"JobSucceeded"}`, `34000,"Job Result":{"Result":"JobFailed"}`, 1)
	log := mustLoad(t, fileOf(t, text))
	require.Len(t, log.Jobs, 2)
	assert.Equal(t, 1, log.LeftOut)
	assert.Equal(t, 1, log.Jobs[1].Stages[0].OtherAttempts)
	assert.Equal(t, 4*time.Second, log.Jobs[1].Stages[0].Tasks[0].Time)
}

func TestATasksTimeLeavesOutItsWaitForTheShuffle(t *testing.T) {
	text := strings.Replace(query(t), `"Executor Run Time":1500,`, `"Executor Run Time":1500,"Executor Deserialize Time":30,`, 1)
	text = strings.Replace(text, `"Remote Bytes Read":3000000`, `"Remote Bytes Read":2000000,"Local Bytes Read":1000000,"Fetch Wait Time":400`, 1)
	assert.Equal(t, Task{Time: 1130 * time.Millisecond, ShuffleRead: 3e6}, mustLoad(t, fileOf(t, text)).Jobs[1].Stages[1].Tasks[0])
}

func TestALogThatWouldMisleadIsRefused(t *testing.T) {
	text := query(t)
	lines := strings.SplitAfter(text, "\n")
	for want, path := range map[string]string{
		"stage 1 ran 2 tasks, and the log has 1":  fileOf(t, strings.Replace(text, lines[6], "", 1)),
		"lacks its job's start":                   fileOf(t, strings.Join(lines[2:], "")),
		"job 0 starts a second time":              fileOf(t, text+text),
		"log:1: expected an event":                fileOf(t, "job0\t1\t1\t1\t0\t0\n"),
		"no job that ran a task":                  fileOf(t, ""),
		"packed with lz4":                         fileOf(t, "LZ4Block...."),
		"is out of range":                         fileOf(t, strings.Replace(text, "8000000", "-1", 1)),
		"is not as Spark writes it":               fileOf(t, strings.Replace(text, "8000000", `"8MB"`, 1)),
		"lacks events_1_":                         folderOf(t, "events_2_app", text),
		"is compacted":                            folderOf(t, "events_1_app.compact", text),
		"read a shuffle that no finished stage i": fileOf(t, strings.Join(lines[:5], "")+strings.Join(lines[10:], "")),
	} {
		_, err := Load(path)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(query(f))
	f.Fuzz(func(t *testing.T, text string) {
		log, err := Load(fileOf(t, text))
		if err != nil {
			return
		}
		for _, job := range log.Jobs {
			for i, stage := range job.Stages {
				require.NotEmpty(t, stage.Tasks)
				require.Subset(t, stage.After, stage.Reads)
				for _, earlier := range stage.After {
					require.Less(t, earlier, i)
				}
			}
		}
	})
}
