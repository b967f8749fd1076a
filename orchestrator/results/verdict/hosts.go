package verdict

import "strings"

// minRouteReached is the share of what its links could send that the network between hosts must carry.
const minRouteReached = 0.95

// Host is the CPU of one of the hosts that a run named.
type Host struct {
	Name      string  `json:"name"`
	SpareCPU  float64 `json:"spare_cpu"`
	StolenCPU float64 `json:"stolen_cpu"`
}

// Route is the real network from some hosts to others, measured as the run
// ended, against the most that the nodes which used it could send.
type Route struct {
	From     []string `json:"from"`
	To       []string `json:"to"`
	WantMbit float64  `json:"want_mbit"`
	GotMbit  float64  `json:"got_mbit"`
}

func (r Route) ends() string {
	return "from " + strings.Join(r.From, " and ") + " to " + strings.Join(r.To, " and ")
}

// SetHosts makes the worst of the hosts stand for the run. A lone one may have no name.
func (e *Evidence) SetHosts(hosts []Host) {
	e.SpareCPU, e.StolenCPU = 1, 0
	for _, h := range hosts {
		e.SpareCPU, e.StolenCPU = min(e.SpareCPU, h.SpareCPU), max(e.StolenCPU, h.StolenCPU)
		if h.Name != "" {
			e.Hosts = append(e.Hosts, h)
		}
	}
}

// titledHosts gives the hosts with what a sentence calls them.
func (e Evidence) titledHosts() (hosts []Host) {
	if len(e.Hosts) == 0 {
		return []Host{{"the host", e.SpareCPU, e.StolenCPU}}
	}
	for _, h := range e.Hosts {
		h.Name = "host " + h.Name
		hosts = append(hosts, h)
	}
	return hosts
}
