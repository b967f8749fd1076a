package strict

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Override applies the key=value text of one --set flag. The key is a dotted
// path, and the value is YAML that replaces all that the file has there.
// Problems with either name the flag.
func (f *File) Override(text string) {
	flag := place{flag: "--set " + Quote(text)}
	path, value, ok := strings.Cut(text, "=")
	keys := strings.Split(strings.TrimSpace(path), ".")
	for i, key := range keys {
		folded, err := foldKey(key)
		keys[i], ok = folded, ok && err == nil
	}
	if !ok || len(keys) > maxDepth {
		f.record(flag, "", "expected key=value, as in data.blocks=20")
		return
	}

	d := decoder{file: f, origin: flag, out: map[string]any{}}
	node, err := d.parse([]byte(value))
	if node == nil {
		node = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	}
	if err == nil {
		err = d.add(strings.Join(keys, "."), node, 0, len(keys))
	}
	if err != nil {
		f.problems = append(f.problems, problem{flag, err.Error()})
		return
	}
	if f.attach(keys, flag) {
		for path, s := range d.out {
			f.settings.Set(path, s)
		}
	}
}

// attach makes each key of a path a member of the one before it.
func (f *File) attach(keys []string, flag place) bool {
	parent := f.Root()
	for _, key := range keys {
		path := join(parent.path, key)
		switch {
		case slices.Contains(parent.keys, key):
		case parent.kind == list:
			f.record(flag, parent.path, fmt.Sprintf("the list has no item %q; it has %d, numbered from 0", key, len(parent.keys)))
			return false
		case parent.kind == scalar:
			f.record(flag, parent.path, fmt.Sprintf("%s is one value, with no key %q inside; set %s as a whole", parent.describe(), key, parent.path))
			return false
		default:
			parent.kind, parent.keys = mapping, append(parent.keys, key)
			f.settings.Set(path, &setting{path: path, place: flag, kind: empty})
		}
		parent = f.value(path)
	}
	return true
}

// Overridden reports whether a flag gave this value or any under it.
func (v Value) Overridden() bool {
	return v.Present() && v.place.flag != "" ||
		slices.ContainsFunc(v.keys, func(key string) bool { return v.file.value(join(v.path, key)).Overridden() })
}

// Against returns the value to blame when v clashes with other: v, unless only
// other comes from a flag.
func (v Value) Against(other Value) Value {
	if other.place.flag != "" && v.place.flag == "" {
		return other
	}
	return v
}
