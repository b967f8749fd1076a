package shuffle

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"time"

	"google.golang.org/protobuf/encoding/protodelim"

	"rundata/edgeagent/api"
)

// Port is where agents serve parts. It is the one that Hadoop uses for this.
const Port = 13562

// Serve sends parts to those who connect, until ctx ends and cuts their transfers
// short. It closes the listener before it returns.
func (n *Node) Serve(ctx context.Context, listener net.Listener) {
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil { // files or memory have run out, perhaps not for long
			time.Sleep(10 * time.Millisecond)
			continue
		}
		go func() {
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			_ = n.send(conn) // the reducer sees a stream that is cut short
		}()
	}
}

func (n *Node) send(conn net.Conn) error {
	var request api.PartRequest
	if err := protodelim.UnmarshalFrom(bufio.NewReaderSize(conn, 512), &request); err != nil {
		return err
	}
	part, size, err := n.part(request.Tasks, request.From, request.To)
	header := &api.PartHeader{Bytes: size}
	if err != nil {
		header.Error = err.Error()
	}
	// One buffer joins the pieces into full packets. Small ones would take more of the
	// link, and get a smaller share of it, since a window is a number of packets.
	return buffered(conn, func(out *bufio.Writer) error {
		padding := paddingFor(&request, size)
		if _, err := protodelim.MarshalTo(out, header); err != nil || header.Error != "" || padding < 0 {
			return err
		}
		if _, err := io.CopyN(out, part, size); err != nil {
			return err
		}
		_, err := io.CopyN(out, zeros{}, padding)
		return err
	})
}

// paddingFor is negative if a part of this size does not fit.
func paddingFor(request *api.PartRequest, size int64) int64 {
	if request.PaddedBytes == nil {
		return 0
	}
	return *request.PaddedBytes - size
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}
