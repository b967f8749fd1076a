package engine

import (
	"testing"

	"github.com/docker/docker/api/types/network"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALargeSubnetOverlapsNoNetwork(t *testing.T) {
	at := func(subnet string) network.Summary {
		return network.Summary{IPAM: network.IPAM{Config: []network.IPAMConfig{{Subnet: subnet}}}}
	}
	subnet, err := freeSubnet([]network.Summary{at("10.0.1.0/24"), at("10.254.7.0/24"), at("10.252.0.0/15"), {}})
	require.NoError(t, err)
	assert.Equal(t, "10.251.0.0/16", subnet.String())

	_, err = freeSubnet([]network.Summary{at("10.0.0.0/8")})
	assert.ErrorContains(t, err, "no /16")
}
