package engine

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/api/types/swarm"
)

// Swarm is an engine's place in a Swarm.
type Swarm struct {
	// Node is the engine's ID there, or empty if it is not an active member of one.
	Node    string
	Manager bool
}

func swarmOf(info swarm.Info) Swarm {
	if info.LocalNodeState != swarm.LocalNodeStateActive {
		return Swarm{}
	}
	return Swarm{Node: info.NodeID, Manager: info.ControlAvailable}
}

// SwarmNodes asks a manager for the state of every member, by ID: "ready" if it
// takes containers, and otherwise why not, as in "down" or "drain".
func (e *Engine) SwarmNodes(ctx context.Context) (map[string]string, error) {
	nodes, err := e.api.NodeList(ctx, swarm.NodeListOptions{})
	if err != nil {
		return nil, fmt.Errorf("list the Swarm's nodes: %w", err)
	}
	states := map[string]string{}
	for _, node := range nodes {
		states[node.ID] = string(node.Status.State)
		if node.Spec.Availability != swarm.NodeAvailabilityActive {
			states[node.ID] = string(node.Spec.Availability)
		}
	}
	return states, nil
}

// CreateOverlay has a manager make a network with no way out, which containers
// on every member can join. It fails if the name is taken.
func (e *Engine) CreateOverlay(ctx context.Context, name string, labels map[string]string, addresses int) error {
	options := network.CreateOptions{Driver: "overlay", Attachable: true, Internal: true, Labels: labels}
	if addresses > usualAddresses {
		networks, err := e.api.NetworkList(ctx, network.ListOptions{})
		if err != nil {
			return fmt.Errorf("list networks: %w", err)
		}
		subnet, err := freeSubnet(networks)
		if err != nil {
			return err
		}
		options.IPAM = &network.IPAM{Config: []network.IPAMConfig{{Subnet: subnet.String()}}}
	}
	if _, err := e.api.NetworkCreate(ctx, name, options); err != nil {
		return fmt.Errorf("create overlay network %s: %w", name, err)
	}
	return nil
}

// usualAddresses is how many there are in the /24 that a Swarm gives a network.
const usualAddresses = 253

// freeSubnet picks a /16 from the top of 10.0.0.0/8, which a Swarm hands out from the bottom.
func freeSubnet(networks []network.Summary) (netip.Prefix, error) {
	var taken []netip.Prefix
	for _, n := range networks {
		for _, config := range n.IPAM.Config {
			if subnet, err := netip.ParsePrefix(config.Subnet); err == nil {
				taken = append(taken, subnet)
			}
		}
	}
	for second := byte(254); second > 0; second-- {
		if subnet := netip.PrefixFrom(netip.AddrFrom4([4]byte{10, second}), 16); !slices.ContainsFunc(taken, subnet.Overlaps) {
			return subnet, nil
		}
	}
	return netip.Prefix{}, errors.New("the Swarm's networks leave no /16 of 10.0.0.0/8 free")
}
