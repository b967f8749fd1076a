package explain

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	caseFormat   = 1
	maxFileBytes = 32 << 20
)

// Load reads a case from a JSON file. The case may be wrapped, with its
// answers, as {"case": …, "want": …}.
func Load(path string) (Case, error) {
	file, err := os.Open(path)
	if err != nil {
		return Case{}, fmt.Errorf("read case: %w", err)
	}
	defer file.Close()
	c, err := read(file)
	if err != nil {
		return Case{}, fmt.Errorf("read case %s: %w", path, err)
	}
	return c, nil
}

func read(r io.Reader) (Case, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	switch {
	case err != nil:
		return Case{}, err
	case len(text) > maxFileBytes:
		return Case{}, fmt.Errorf("the file is larger than %d MiB", maxFileBytes>>20)
	case !utf8.Valid(text):
		return Case{}, errors.New("the file is not UTF-8 text")
	}

	var file struct {
		Format *float64 `json:"format"`
		Case
		Wrapped *struct {
			Format *float64 `json:"format"`
			Case
		} `json:"case"`
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decodeErr := decoder.Decode(&file)
	// Another format may have other keys and types, so it is the first thing to name.
	formats := []*float64{file.Format}
	if file.Wrapped != nil {
		formats = append(formats, file.Wrapped.Format)
	}
	for _, format := range formats {
		if format != nil && *format != caseFormat && (decodeErr == nil || *format != 0) {
			return Case{}, fmt.Errorf("format is %g: this version reads format %d", *format, caseFormat)
		}
	}
	if decodeErr != nil {
		return Case{}, describe(text, decodeErr)
	}
	if rest := bytes.TrimLeft(text[decoder.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return Case{}, fmt.Errorf("line %d: more follows the case: want one case in a file", lineAt(text, int64(len(text)-len(rest))))
	}
	if err := checkKeys(text, json.NewDecoder(bytes.NewReader(text)), "the file"); err != nil {
		return Case{}, err
	}

	c := file.Case
	if file.Wrapped != nil {
		if c.Edges != nil || c.Tasks != nil {
			return Case{}, errors.New(`"edges" and "tasks" stand beside "case": want them inside it, or no "case"`)
		}
		c = file.Wrapped.Case
	}
	_, err = c.nodes()
	return c, err
}

// keysUnder lists the keys of the objects that are found under each key.
var keysUnder = map[string][]string{
	"the file": {"format", "edges", "tasks", "case", "want"},
	"case":     {"format", "edges", "tasks"},
	"edges":    {"name", "gamma", "sigma_s", "queues_s"},
	"tasks":    {"id", "at", "exec_s", "accesses"},
}

// checkKeys reads the next value and refuses what encoding/json passes in
// silence: unknown keys, keys in another case, repeated keys and nulls.
func checkKeys(text []byte, d *json.Decoder, under string) error {
	if under == "want" {
		return d.Decode(new(json.RawMessage))
	}
	open, err := d.Token()
	if err != nil {
		return err
	}
	if open == nil {
		return fmt.Errorf("line %d: null in %s: want a value", lineAt(text, d.InputOffset()), under)
	}
	if _, nested := open.(json.Delim); !nested {
		return nil
	}
	var seen []string
	for d.More() {
		inner := under
		if open == json.Delim('{') {
			key, err := d.Token()
			if err != nil {
				return err
			}
			inner = fmt.Sprint(key)
			if !slices.Contains(keysUnder[under], inner) {
				return fmt.Errorf("line %d: unknown key %q in %s: want %s",
					lineAt(text, d.InputOffset()), inner, under, strings.Join(keysUnder[under], ", "))
			}
			if slices.Contains(seen, inner) {
				return fmt.Errorf("line %d: key %q is given twice", lineAt(text, d.InputOffset()), inner)
			}
			seen = append(seen, inner)
		}
		if err := checkKeys(text, d, inner); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}

// describe puts a decoding error in the file's terms, not Go's.
func describe(text []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: not JSON: %w", lineAt(text, syntax.Offset-1), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		key := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
		if key == "" {
			key = "the file"
		}
		want := map[reflect.Kind]string{
			reflect.Float64: "a number", reflect.String: "a string",
			reflect.Slice: "an array", reflect.Struct: "an object",
		}[mismatch.Type.Kind()]
		return fmt.Errorf("line %d: %s holds a JSON %s: want %s", lineAt(text, mismatch.Offset), key, mismatch.Value, want)
	}
	if errors.Is(err, io.EOF) {
		return errors.New("the file is empty")
	}
	return fmt.Errorf("the JSON is cut short: %w", err)
}

func lineAt(text []byte, offset int64) int {
	return 1 + bytes.Count(text[:max(0, min(offset, int64(len(text))))], []byte("\n"))
}
