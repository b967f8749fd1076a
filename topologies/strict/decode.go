package strict

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"
)

// Aliases can make a short file stand for any number of values, or for itself.
const (
	maxValues = 200_000
	maxDepth  = 16
)

type kind int

const (
	absent kind = iota
	empty
	scalar
	list
	mapping
)

// setting is one value as it was typed, and where.
type setting struct {
	path  string
	place place
	kind  kind
	text  string
	exact string // text with the white space around it
	// keys names a mapping's members, or numbers a list's.
	keys []string
}

// decoder stands in for viper's own YAML decoder, which forgets lines, drops
// empty keys and second documents, and turns the name 007 into the number 7.
type decoder struct {
	file   *File
	origin place
	out    map[string]any
	values int
}

func (d *decoder) Decoder(string) (viper.Decoder, error) { return d, nil }

// Decode fills out with a *setting for each path in the file.
func (d *decoder) Decode(data []byte, out map[string]any) error {
	root, err := d.parse(data)
	if err != nil {
		return err
	}
	if root == nil {
		return fmt.Errorf("%s: the file is empty; start it with format: 1", d.origin)
	}
	d.out = out
	return d.add("", root, root.Line, 0)
}

// parse returns the one document in data, or nil if there is none.
func (d *decoder) parse(data []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for documents := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		err := documents.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, d.syntaxError(err, data)
		case isNull(document.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("%s: a second YAML document starts here; put it in a file of its own", d.origin.at(document.Line))
		default:
			root = document.Content[0]
		}
	}
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

var syntaxPattern = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// syntaxError adds the likely fix to the parser's terse message.
func (d *decoder) syntaxError(err error, data []byte) error {
	parts := syntaxPattern.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // Some errors have no line.
	cause := parts[2]
	hint := "check the indentation, brackets and quotes from here on"
	switch {
	case strings.Contains(cause, "UTF-"), strings.Contains(cause, "Unicode"), strings.Contains(cause, "control characters"):
		hint = "save the file as UTF-8 text"
	case bytes.HasPrefix(data, []byte("```")):
		line, hint = 1, "remove the ``` lines that were copied with the text"
	case bytes.Contains(data, []byte(":\u00a0")):
		hint = "a no-break space follows a colon; type a plain space there"
	case strings.Contains(cause, "tab character"), strings.Contains(cause, "cannot start any token"):
		hint = "indent with spaces, not tabs, and quote a value that starts with a symbol"
	}
	return fmt.Errorf("%s: not valid YAML: %s; %s", d.origin.at(line), cause, hint)
}

// add stores a node and all that is under it.
func (d *decoder) add(path string, n *yaml.Node, line, depth int) error {
	if err := d.spend(line, depth); err != nil {
		return err
	}
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	s := &setting{path: path, place: d.origin.at(line)}
	d.out[path] = s
	switch {
	case n.Kind == yaml.MappingNode:
		s.kind = mapping
		return d.addMembers(s, n, map[string]bool{}, depth)
	case n.Kind == yaml.SequenceNode:
		s.kind = list
		for i, item := range n.Content {
			s.keys = append(s.keys, strconv.Itoa(i))
			if err := d.add(join(path, s.keys[i]), item, item.Line, depth+1); err != nil {
				return err
			}
		}
	case isNull(n):
		s.kind = empty
	default:
		s.kind, s.text, s.exact = scalar, strings.TrimSpace(n.Value), n.Value
	}
	return nil
}

// addMembers stores those of a mapping's members that are not yet taken: first
// its own, then any that it merges in with <<.
func (d *decoder) addMembers(s *setting, n *yaml.Node, taken map[string]bool, depth int) error {
	lines := map[string]int{}
	var merged []*yaml.Node
	for i := 0; i < len(n.Content); i += 2 {
		keyNode, value := n.Content[i], n.Content[i+1]
		if err := d.spend(keyNode.Line, depth); err != nil {
			return err
		}
		key, err := foldKey(keyNode.Value)
		first, repeated := lines[key]
		switch {
		case keyNode.Kind != yaml.ScalarNode:
			d.file.record(d.origin.at(keyNode.Line), s.path, "a key must be a plain word")
		case keyNode.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case keyNode.Tag == "!!merge":
			merged = append(merged, value)
		case err != nil:
			d.file.record(d.origin.at(keyNode.Line), s.path, err.Error())
		case repeated:
			d.file.record(d.origin.at(keyNode.Line), s.path, fmt.Sprintf("the key %q is already at %s; keep one of the two", key, d.origin.at(first)))
		default:
			lines[key] = keyNode.Line
			if taken[key] {
				continue
			}
			taken[key] = true
			s.keys = append(s.keys, key)
			if err := d.add(join(s.path, key), value, keyNode.Line, depth+1); err != nil {
				return err
			}
		}
	}
	return d.merge(s, merged, taken, depth+1)
}

func (d *decoder) merge(s *setting, sources []*yaml.Node, taken map[string]bool, depth int) error {
	for _, source := range sources {
		line := source.Line
		if err := d.spend(line, depth); err != nil {
			return err
		}
		if source.Kind == yaml.AliasNode {
			source = source.Alias
		}
		if source.Kind != yaml.MappingNode {
			d.file.record(d.origin.at(line), s.path, "<< merges mappings only")
		} else if err := d.addMembers(s, source, taken, depth); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) spend(line, depth int) error {
	d.values++
	if d.values > maxValues {
		return fmt.Errorf("%s: over the limit of %d keys and values, with aliases expanded", d.origin.at(line), maxValues)
	}
	if depth > maxDepth {
		return fmt.Errorf("%s: over the limit of %d levels of nesting, with aliases expanded", d.origin.at(line), maxDepth)
	}
	return nil
}

// foldKey lower-cases a key, as viper does, if it can be part of a path.
func foldKey(key string) (string, error) {
	if key == "" || len(key) > maxShown || strings.Contains(key, "\x00") {
		return "", fmt.Errorf("%s cannot be a key", Quote(key))
	}
	if outer, inner, dotted := strings.Cut(key, "."); dotted {
		return "", fmt.Errorf("the key %q has a dot; in YAML, nest %q under %q", key, inner, outer)
	}
	return strings.ToLower(key), nil
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}
