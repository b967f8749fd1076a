package strict

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const maxFileBytes = 2 << 20

// ErrNotFound is wrapped by the error of [Catalog.Open] when nothing has the name.
var ErrNotFound = errors.New("no such file or stock name")

// Catalog finds files of one kind by stock name or by path.
type Catalog struct {
	// Kind is what messages call such a file.
	Kind string
	// Stock holds stock/NAME.yaml.
	Stock fs.FS
}

// Names lists the stock files in order.
func (c Catalog) Names() []string {
	names, _ := fs.Glob(c.Stock, "stock/*.yaml") // Only a bad pattern fails.
	for i, path := range names {
		names[i] = stem(path)
	}
	return names
}

// Open parses the stock file of this name, or else the file at this path.
func (c Catalog) Open(nameOrPath string) (*File, error) {
	names := c.Names()
	var data []byte
	var err error
	if slices.Contains(names, nameOrPath) {
		data, err = fs.ReadFile(c.Stock, "stock/"+nameOrPath+".yaml")
	} else {
		data, err = readFile(nameOrPath)
	}
	if errors.Is(err, fs.ErrNotExist) {
		hint := "the stock ones are " + strings.Join(names, ", ")
		if near := nearest(stem(nameOrPath), names); near != "" {
			hint = fmt.Sprintf("did you mean %q? (%s)", near, hint)
		}
		return nil, fmt.Errorf("find %s %q: %w; %s", c.Kind, nameOrPath, ErrNotFound, hint)
	}
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("read %s %s: %w", c.Kind, nameOrPath, err)
	}
	return Parse(nameOrPath, data)
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var r io.Reader = file
	if filepath.Ext(path) == ".gz" {
		if r, err = gzip.NewReader(file); err != nil {
			return nil, err
		}
	}
	data, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("the file is over the limit of %dMiB", maxFileBytes>>20)
	}
	return data, err
}

// stem is a file's name without its folder and extension.
func stem(path string) string {
	base := strings.TrimSuffix(filepath.Base(path), ".gz")
	return strings.TrimSuffix(base, filepath.Ext(base))
}
