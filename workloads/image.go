package workloads

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"rundata/topologies/strict"
	"rundata/workloads/tree"
	"rundata/workloads/work"
)

const (
	maxImageFiles = 20
	maxImageRun   = 64 << 10
)

// Image is what a scenario adds to the image of its containers. The simulator ignores it.
type Image struct {
	Python bool
	Files  []ImageFile
	// Run is shell commands for when the files are in place.
	Run string
}

// ImageFile is a file or folder to copy into the image.
type ImageFile struct {
	// From and To are absolute paths, and SHA256 is [tree.Tree.Digest] of what is meant.
	From, To, SHA256 string
	// Stale says why From is no longer what a saved scenario meant. Only containers
	// mind, so that old results can still be simulated.
	Stale error
}

// notKept are the paths at which a container would not see what its image has.
var notKept = []string{"/dev", "/proc", "/sys", "/etc/hosts", "/etc/hostname", "/etc/resolv.conf", "/data", work.Folder}

// content is what was found at a path.
type content struct {
	digest   string
	isFolder bool
}

func loadContent(path string) (content, error) {
	files, err := tree.List(path)
	if err != nil {
		return content{}, err
	}
	digest, err := files.Digest()
	return content{digest, files.IsFolder()}, err
}

func readImage(v strict.Value, from sources) Image {
	m := v.Mapping("python", "files", "run")
	image := Image{
		Python: strict.Read(m.Get("python"), "false", parseSwitch) == "true",
		Run:    strict.ReadExact(m.Get("run"), parseImageRun),
	}
	// An empty list in a flag leaves out the file's.
	if files := m.Get("files"); !files.IsList() || len(files.Items()) > 0 {
		for _, item := range files.List(maxImageFiles) {
			image.Files = append(image.Files, readImageFile(item, from))
		}
	}
	return image
}

func parseSwitch(text string) (string, error) {
	return strict.OneOf("true", "false")(strings.ToLower(text))
}

func readImageFile(v strict.Value, from sources) ImageFile {
	m := v.Mapping("from", "to", "sha256")
	source, digest := m.Need("from", "./tools"), m.Get("sha256")
	file := ImageFile{
		From:   readPath(source),
		To:     strict.Read(m.Need("to", "/opt/tools"), "", parseImagePath),
		SHA256: strict.Read(digest, "", parseDigest),
	}
	if file.From == "" || file.To == "" {
		return file
	}
	found, err := from.content(file.From)
	switch pinned := file.SHA256 != "" && !leftBehind(digest, source); {
	case !pinned && err != nil:
		source.Problemf("%v", err)
	case !pinned:
		file.SHA256 = found.digest
	case err != nil:
		file.Stale = fmt.Errorf("%s: image.files: %w", source.Place(), err)
	case found.digest != file.SHA256:
		file.Stale = fmt.Errorf("%s: image.files: %s has changed; restore it, or remove sha256",
			digest.Place(), file.From)
	}
	if err == nil && !found.isFolder && strings.HasSuffix(file.To, "/") {
		file.To += filepath.Base(file.From)
	}
	file.To = path.Clean(file.To)
	return file
}

func parseImagePath(text string) (string, error) {
	if !path.IsAbs(text) || strings.ContainsRune(text, 0) {
		return "", fmt.Errorf("%s is not an absolute path; write one such as /opt/tools", strict.Quote(text))
	}
	for _, taken := range notKept {
		if strings.HasPrefix(path.Clean(text)+"/", taken+"/") {
			return "", fmt.Errorf("each container makes its own %s; choose another place, such as /opt/tools", taken)
		}
	}
	return text, nil
}

func parseImageRun(text string) (string, error) {
	if len(text) > maxImageRun || strings.ContainsRune(text, 0) {
		return "", errors.New("the commands are over 64KiB or hold a NUL; put them in a script in image.files")
	}
	_, err := strict.Text(strings.TrimSpace(text))
	return text, err
}

type imageEntry struct {
	Python bool             `yaml:"python,omitempty"`
	Files  []imageFileEntry `yaml:"files,omitempty"`
	Run    quoted           `yaml:"run,omitempty"`
}

type imageFileEntry struct {
	From   string `yaml:"from"`
	To     string `yaml:"to"`
	SHA256 string `yaml:"sha256"`
}

func (i Image) entry() imageEntry {
	out := imageEntry{Python: i.Python, Run: quoted(i.Run)}
	for _, file := range i.Files {
		out.Files = append(out.Files, imageFileEntry{file.From, file.To, file.SHA256})
	}
	return out
}
