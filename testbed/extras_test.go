package testbed

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/testbed/image"
	"rundata/topologies"
	"rundata/workloads"
)

func TestAClusterThatLacksExtrasNamesTheCommandThatHasThem(t *testing.T) {
	small, err := topologies.Load("small")
	require.NoError(t, err)
	plain := &Cluster{members: []member{{}}}
	bed := &Testbed{name: "lab", Extras: image.Extras{Spark: true, Python: true}}
	err = bed.lacking(plain, small)
	require.ErrorAs(t, err, &MismatchError{})
	require.ErrorContains(t, err, "without Spark and Python")
	require.ErrorContains(t, err, "`rundata up small --engine spark --python --name lab`")

	bed = &Testbed{name: DefaultName, Extras: image.Extras{Python: true}}
	require.ErrorContains(t, bed.lacking(plain, pair), "`rundata up TOPOLOGY --python`")
	bed.Extras.Additions.Digest = "a"
	require.ErrorContains(t, bed.lacking(plain, small), "`rundata up SCENARIO`")
}

func TestALabelHoldsEnoughOfTheExtrasAndNoneOfTheirText(t *testing.T) {
	scenario := workloads.Scenario{Engine: workloads.SparkEngine, Image: workloads.Image{Run: "touch /made"}}
	extras, err := ExtrasFor(scenario)
	require.NoError(t, err)
	label, err := json.Marshal(member{Extras: extras})
	require.NoError(t, err)
	assert.NotContains(t, string(label), "touch")
	var m member
	require.NoError(t, json.Unmarshal(label, &m))
	assert.True(t, m.Extras.Spark && m.Extras.Equal(extras))

	scenario.Image.Files = []workloads.ImageFile{{Stale: errors.New("it has changed")}}
	_, err = ExtrasFor(scenario)
	require.ErrorContains(t, err, "it has changed")
}

func TestAnEnginesCoresAreAddedToTheQuota(t *testing.T) {
	c := &Cluster{Tuning: Tuning{EngineCores: 1.5}}
	assert.InDelta(t, quota(pair.Nodes[far], DefaultSpeed)+1.5, c.quota(pair.Nodes[far], DefaultSpeed), 1e-9)
}
