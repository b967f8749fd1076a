package containers

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"rundata/edgeagent/api"
	"rundata/topologies"
)

// maxFileBytes bounds what is copied to every node.
const maxFileBytes topologies.Size = 256 << 20

// ReadFiles reads the files that the user's commands need, for [Runner.Files].
func ReadFiles(paths []string) (files []*api.File, _ error) {
	var total topologies.Size
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		name := filepath.Base(path)
		switch total += topologies.Size(info.Size()); {
		case !info.Mode().IsRegular():
			return nil, fmt.Errorf("%s is not a regular file; name each file, or an archive for the command to unpack", path)
		case total > maxFileBytes:
			return nil, fmt.Errorf("%s takes the files past %v, the limit", path, maxFileBytes)
		case slices.ContainsFunc(files, func(f *api.File) bool { return string(f.Name) == name }):
			return nil, fmt.Errorf("two files are named %s, and they would share a folder", name)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, &api.File{Name: []byte(name), Data: data})
	}
	return files, nil
}
