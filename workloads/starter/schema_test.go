package starter

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"rundata/workloads"
)

func compileSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(Schema))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource(SchemaFile, document))
	schema, err := compiler.Compile(SchemaFile)
	require.NoError(t, err)
	return schema
}

func parse(t *testing.T, text string) (value any) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(text), &value))
	return value
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func glob(t *testing.T, patterns ...string) (paths []string) {
	t.Helper()
	for _, pattern := range patterns {
		found, err := filepath.Glob(pattern)
		require.NoError(t, err)
		require.NotEmpty(t, found, pattern)
		paths = append(paths, found...)
	}
	return paths
}

func TestTheSchemaAcceptsEveryShippedFile(t *testing.T) {
	schema := compileSchema(t)
	for _, path := range glob(t, "scenario.yaml", "testdata/*.yaml", "../stock/*.yaml", "../grid/*.yaml", "../../topologies/stock/*.yaml") {
		assert.NoError(t, schema.Validate(parse(t, readFile(t, path))), path)
	}
}

func TestTheSchemaAcceptsScenariosAsResultsSaveThem(t *testing.T) {
	schema := compileSchema(t)
	for _, path := range glob(t, "testdata/*.yaml") {
		points, err := workloads.LoadSweep(path, nil)
		require.NoError(t, err)
		saved, err := points[0].YAML()
		require.NoError(t, err)
		assert.NoError(t, schema.Validate(parse(t, string(saved))), path)
	}
}

// place is one value of an example, and what the schema says of it.
type place struct {
	file, path string
	value      any
	// declared is as the parent has it, and chosen the alternative that the value fits.
	declared, chosen *jsonschema.Schema
}

func (p place) child(key string, value any, schema *jsonschema.Schema) place {
	return place{p.file, strings.TrimPrefix(p.path+"."+key, "."), value, schema, choose(schema, value)}
}

// complaint is what the loader says when the place holds this YAML.
func (p place) complaint(text string) string {
	if _, err := workloads.LoadSweep(p.file, []string{p.path + "=" + text}); err != nil {
		return err.Error()
	}
	return ""
}

func choose(schema *jsonschema.Schema, value any) *jsonschema.Schema {
	switch {
	case schema.Ref != nil:
		return choose(schema.Ref, value)
	case schema.If != nil && schema.If.Validate(value) == nil:
		return choose(schema.Then, value)
	case schema.If != nil:
		return choose(schema.Else, value)
	}
	for _, alternative := range schema.AnyOf {
		if alternative.Validate(value) == nil {
			return choose(alternative, value)
		}
	}
	return schema
}

func (p place) withAllUnderIt() []place {
	all := []place{p}
	switch value := p.value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			all = append(all, p.child(key, value[key], p.chosen.Properties[key]).withAllUnderIt()...)
		}
	case []any:
		if items, described := p.chosen.Items.(*jsonschema.Schema); described {
			for i, item := range value {
				all = append(all, p.child(strconv.Itoa(i), item, items).withAllUnderIt()...)
			}
		}
	}
	return all
}

func examplePlaces(t *testing.T) (all []place) {
	t.Helper()
	schema := compileSchema(t)
	for _, file := range glob(t, "testdata/*.yaml") {
		value := parse(t, readFile(t, file))
		require.NoError(t, schema.Validate(value))
		all = append(all, place{file: file}.child("", value, schema).withAllUnderIt()...)
	}
	return all
}

// The loader answers a word that is like no other with all that it would take there.
const oddWord = "qqqqqqqqqq"

var choicesPattern = regexp.MustCompile(oddWord + `".*; use one of (.*)`)

func choicesIn(t *testing.T, complaint string) []string {
	t.Helper()
	found := choicesPattern.FindStringSubmatch(complaint)
	require.NotNil(t, found, complaint)
	return strings.Split(found[1], ", ")
}

func TestTheSchemaHasTheLoadersKeys(t *testing.T) {
	loaders, used := map[*jsonschema.Schema][]string{}, map[*jsonschema.Schema][]string{}
	for _, p := range examplePlaces(t) {
		if members, isMapping := p.value.(map[string]any); isMapping {
			loaders[p.chosen] = append(loaders[p.chosen], choicesIn(t, p.child(oddWord, 1, p.chosen).complaint("1"))...)
			used[p.chosen] = slices.AppendSeq(used[p.chosen], maps.Keys(members))
			require.Error(t, p.chosen.Validate(map[string]any{"format": 1, oddWord: 1}), p.path)
		}
	}
	distinct := func(keys []string) []string { return slices.Compact(slices.Sorted(slices.Values(keys))) }
	for schema, keys := range loaders {
		described := slices.Sorted(maps.Keys(schema.Properties))
		assert.Equal(t, distinct(keys), described, "%s must have the keys that the loader takes", schema.Location)
		assert.Equal(t, described, distinct(used[schema]), "testdata must use every key of %s", schema.Location)
	}
}

func TestTheSchemaHasTheLoadersChoicesAndRanges(t *testing.T) {
	for _, p := range examplePlaces(t) {
		if p.chosen.Enum != nil {
			assert.ElementsMatch(t, choicesIn(t, p.complaint(oddWord)), p.chosen.Enum.Values, p.path)
		}
		if least, most := p.chosen.Minimum, p.chosen.Maximum; least != nil && most != nil {
			digits, _ := least.FloatPrec()
			want := fmt.Sprintf("out of range; use %s to %s", least.FloatString(digits), most.FloatString(0))
			assert.Regexp(t, regexp.QuoteMeta(want)+`(?m:;|$)`, p.complaint("99999999999"), p.path)
		}
	}
}

// An editor must not mark what loads, and should mark a missing or mistaken unit.
func TestTheSchemaAgreesWithTheLoaderOnSpellings(t *testing.T) {
	spellings := []string{
		"0", "2", "1.5", "1/16", "none", "15Mbps", "15 Mbit/s", "15mbit", "1.875MB/s", "2MBps", "1 Gbits/sec",
		"2GB", "128 MiB", "1.5ms", "1m30s", "1 s", "2.5%", "10 %", "[2, 3]",
	}
	tried := map[*jsonschema.Schema]bool{}
	for _, p := range examplePlaces(t) {
		// A swept value would replace the spelling.
		if p.chosen.Properties != nil || tried[p.declared] || p.path == "seed" && strings.Contains(p.file, "generated") {
			continue
		}
		tried[p.declared] = true
		for _, text := range spellings {
			complaint, marked := p.complaint(text), p.declared.Validate(parse(t, text))
			if complaint == "" {
				assert.NoError(t, marked, "%s: %s", p.path, text)
			} else if strings.Contains(complaint, "has no unit") || strings.Contains(complaint, "has no known unit") {
				assert.Error(t, marked, "%s: %s", p.path, text)
			}
		}
	}
}
