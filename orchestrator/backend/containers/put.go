package containers

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"rundata/testbed"
	"rundata/topologies"
	"rundata/workloads/corpus"
)

// HomeFolder is where in HDFS a Spark program's relative paths start.
const HomeFolder = "/user/root"

// Upload is a user's files on their way to HDFS, each as one block.
type Upload struct {
	// names are relative to the folder that they go in.
	names []string
	read  func(i int) ([]byte, error)
}

// Blocks is how many it has.
func (u Upload) Blocks() int { return len(u.names) }

// UploadCorpus names each block as Hadoop names its parts.
func UploadCorpus(text corpus.Corpus) (Upload, error) {
	u := Upload{read: text.Read}
	for i := range text.Blocks() {
		if size := topologies.Size(text.Size(i)); size > maxBlock {
			return Upload{}, fmt.Errorf("a block is %v, and the limit is %v; cut the text into more", size, maxBlock)
		}
		u.names = append(u.names, fmt.Sprintf("part-%05d", i))
	}
	return u, nil
}

// UploadFiles takes a file, or those in a folder and below it, as they are. It
// leaves out the hidden and the empty ones, which Spark would read nothing of.
func UploadFiles(root string) (Upload, error) {
	var names, sources []string
	var total topologies.Size
	err := filepath.WalkDir(root+asFolder(root), func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(root, file)
		if name != "." && strings.HasPrefix(entry.Name(), ".") {
			return skip(entry)
		}
		info, err := os.Stat(file)
		if err != nil || entry.IsDir() {
			return err
		}
		size := topologies.Size(info.Size())
		switch total += size; {
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is not a regular file, or a link to one", file)
		case size == 0:
			return nil
		case size > maxBlock:
			return fmt.Errorf("%s is over %v, the limit for one block; --blocks cuts text", file, maxBlock)
		case total > maxBytes || len(names) == maxBlocks:
			return fmt.Errorf("%s holds over %d files or %v, which are the limits", root, maxBlocks, maxBytes)
		case name == ".":
			name = entry.Name()
		}
		if err := CheckHDFSName(name); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		names, sources = append(names, filepath.ToSlash(name)), append(sources, file)
		return nil
	})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s holds no data", root)
	}
	return Upload{names, func(i int) ([]byte, error) { return os.ReadFile(sources[i]) }}, err
}

// asFolder has a walk follow its root, if that is a link to a folder.
func asFolder(root string) string {
	if info, err := os.Stat(root); err == nil && info.IsDir() {
		return string(filepath.Separator)
	}
	return ""
}

func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// CheckHDFSName refuses what cannot be a path below a folder of HDFS.
func CheckHDFSName(name string) error {
	if !fs.ValidPath(filepath.ToSlash(name)) || name == "." || strings.Contains(name, ":") {
		return fmt.Errorf("%q cannot be a name in HDFS, which takes a relative path in UTF-8 with no colon", name)
	}
	return nil
}

// Put replaces a folder under [HomeFolder] with the blocks, which it deals to the nodes in turn.
func (u Upload) Put(ctx context.Context, cluster *testbed.Cluster, folder string, nodes []int) error {
	folder = path.Join(HomeFolder, folder)
	if err := cluster.Agents[topologies.Master].RemoveAll(ctx, folder); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	for i, name := range u.names {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			block, err := u.read(i)
			if err != nil {
				return err
			}
			return cluster.Agents[nodes[i%len(nodes)]].Put(ctx, path.Join(folder, name), block)
		})
	}
	return group.Wait()
}
