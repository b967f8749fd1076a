package api

import (
	"context"
	"slices"
)

// pieceSize is the most data in one call, since a small node could not hold a large block while decoding it.
const pieceSize = 1 << 20

// Upload is one attempt to store a block. Its pieces go by its ID and not by
// its path, so those of an attempt that was given up never join another's.
type Upload struct {
	ID   int64
	Path string
}

// Piece is the next part of an upload.
type Piece struct {
	Upload int64
	Data   []byte
}

// Put stores a block on the node's own DataNode, replacing any at its path.
func (c *Client) Put(ctx context.Context, b Block) error {
	upload := Upload{ID: c.uploads.Add(1), Path: b.Path}
	for data := range slices.Chunk(b.Data, pieceSize) {
		if err := do(ctx, c, "Receive", Piece{Upload: upload.ID, Data: data}); err != nil {
			// This only frees the node's disk sooner than the agent's end would, so nobody waits for it.
			go func() { _ = do(context.WithoutCancel(ctx), c, "Discard", upload.ID) }()
			return err
		}
	}
	return do(ctx, c, "Put", upload)
}

// Install makes files the only ones in the folder where commands run. Their paths are names.
func (c *Client) Install(ctx context.Context, files []Block) error {
	if err := do(ctx, c, "ClearJob", Nothing{}); err != nil {
		return err
	}
	for _, file := range files {
		if err := do(ctx, c, "AppendFile", Block{Path: file.Path}); err != nil { // it may be empty
			return err
		}
		for data := range slices.Chunk(file.Data, pieceSize) {
			if err := do(ctx, c, "AppendFile", Block{Path: file.Path, Data: data}); err != nil {
				return err
			}
		}
	}
	return nil
}
