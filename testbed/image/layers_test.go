package image

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/workloads"
)

func additions(t *testing.T, from, to, sum, run string) Additions {
	t.Helper()
	a, err := AdditionsOf(workloads.Image{Files: []workloads.ImageFile{{From: from, To: to, SHA256: sum}}, Run: run})
	require.NoError(t, err)
	return a
}

func TestEachContentHasItsOwnTagOverSharedLayers(t *testing.T) {
	tagsOf := func(e Extras) tags {
		names, err := tagsFor([][]byte{[]byte("agent")}, e.layers())
		require.NoError(t, err)
		return names
	}
	mine := Extras{Additions: additions(t, "/a", "/x", "1", "")}
	all := []Extras{
		{}, {Spark: true}, {Python: true}, {Spark: true, Python: true}, mine,
		{Additions: additions(t, "/a", "/y", "1", "")},
		{Additions: additions(t, "/a", "/x", "2", "")},
		{Additions: additions(t, "/a", "/x", "1", "true")},
	}
	distinct := map[string]bool{}
	for _, extras := range all {
		distinct[tagsOf(extras).agent] = true
		assert.Equal(t, tagsOf(Extras{}).base, tagsOf(extras).base)
	}
	assert.Len(t, distinct, len(all))
	assert.Equal(t, tagsOf(mine), tagsOf(Extras{Additions: additions(t, "/moved", "/x", "1", "")}))
	assert.Equal(t, tagsOf(all[1]).extras[0], tagsOf(all[3]).extras[0], "Python must not fetch Spark's jars again")
}

func TestMoreWillDoButOtherAdditionsWillNot(t *testing.T) {
	have := Extras{Python: true, Additions: Additions{Digest: "a"}}
	assert.True(t, have.Covers(Extras{}))
	assert.True(t, have.Covers(have))
	assert.Equal(t, []string{"Spark"}, have.Lacks(Extras{Spark: true, Python: true}))
	assert.False(t, have.Covers(Extras{Additions: Additions{Digest: "b"}}))
}

func TestPySparksVersionIsReadFromThePom(t *testing.T) {
	assert.Regexp(t, `^\d+\.\d+\.\d+$`, SparkVersion())
}
