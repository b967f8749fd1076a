//go:build linux

package store

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
)

// Locate asks the NameNode's web service for the address of the DataNode that
// holds a block; the HDFS client has no such call. It gives "" for a lost block.
func Locate(webService, path string) (string, error) {
	query := url.URL{Scheme: "http", Host: webService, Path: "/webhdfs/v1" + path, RawQuery: "op=GETFILEBLOCKLOCATIONS&user.name=root"}
	response, err := webClient.Get(query.String())
	if err != nil {
		return "", fmt.Errorf("locate %s: %w", path, err)
	}
	defer response.Body.Close()
	var answer struct {
		RemoteException struct{ Message string }
		BlockLocations  struct {
			BlockLocation []struct {
				Corrupt bool
				Names   []string
			}
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return "", fmt.Errorf("locate %s: %s: %w", path, response.Status, err)
	}
	blocks := answer.BlockLocations.BlockLocation
	switch {
	case response.StatusCode == http.StatusNotFound:
		return "", nil
	case response.StatusCode != http.StatusOK:
		return "", fmt.Errorf("locate %s: %s", path, answer.RemoteException.Message)
	case len(blocks) == 0 || blocks[0].Corrupt || len(blocks[0].Names) == 0:
		return "", nil
	case len(blocks) > 1 || len(blocks[0].Names) > 1:
		return "", fmt.Errorf("locate %s: it is not one block with one replica", path)
	}
	host, _, err := net.SplitHostPort(blocks[0].Names[0])
	return host, err
}

// webClient ignores proxy settings, which are never meant for the cluster's own network.
var webClient = &http.Client{Timeout: silence, Transport: &http.Transport{}}
