package pluginhost

import (
	"rundata/orchestrator/policy"
	"rundata/orchestrator/policy/policyv1"
)

// encoder fills one message again and again, so that a call allocates little.
type encoder struct{ message policyv1.Update }

// encode returns a message that is valid until the next call.
func (e *encoder) encode(u policy.Update) *policyv1.Update {
	m := &e.message
	m.Now = u.Now
	m.Nodes = resize(m.Nodes, len(u.Nodes))
	for i := range u.Nodes {
		encodeNode(m.Nodes[i], &u.Nodes[i])
	}
	m.Tasks = resize(m.Tasks, len(u.Tasks))
	for i, t := range u.Tasks {
		*m.Tasks[i] = policyv1.Task{
			Id: int64(t.ID), Job: int64(t.Job), Estimate: t.Estimate,
			Block: int64(t.Block), DataSet: int64(t.DataSet), Bytes: t.Bytes,
			At: int64(t.At), Moving: t.Moving, Accesses: int64(t.Accesses),
		}
	}
	m.Withdrawn = m.Withdrawn[:0]
	for _, id := range u.Withdrawn {
		m.Withdrawn = append(m.Withdrawn, int64(id))
	}
	m.Arrivals = resize(m.Arrivals, len(u.Arrivals))
	for i, a := range u.Arrivals {
		*m.Arrivals[i] = policyv1.Arrival{Job: int64(a.Job), At: a.At}
	}
	return m
}

// resize returns n messages, among them those that the list once held.
func resize[M any](list []*M, n int) []*M {
	list = list[:cap(list)]
	list = append(list, make([]*M, max(0, n-len(list)))...)[:n]
	for i := range list {
		if list[i] == nil {
			list[i] = new(M)
		}
	}
	return list
}

func encodeNode(m *policyv1.Node, u *policy.NodeUpdate) {
	n := &u.Node
	m.Index, m.Name, m.Rack, m.Alive, m.Slowdown = int64(u.Index), n.Name, n.Rack, n.Alive, n.Slowdown
	m.Waiting, m.WaitingWork = int64(n.Waiting), n.WaitingWork
	m.SlotTasks, m.SlotBusyUntil, m.SlotQueuedWork = m.SlotTasks[:0], m.SlotBusyUntil[:0], m.SlotQueuedWork[:0]
	for _, slot := range n.Slots {
		m.SlotTasks = append(m.SlotTasks, int64(slot.Tasks))
		m.SlotBusyUntil = append(m.SlotBusyUntil, slot.BusyUntil)
		m.SlotQueuedWork = append(m.SlotQueuedWork, slot.QueuedWork)
	}
	if m.Up == nil {
		m.Up, m.Down = new(policyv1.Link), new(policyv1.Link)
	}
	encodeLink(m.Up, n.Up)
	encodeLink(m.Down, n.Down)
}

func encodeLink(m *policyv1.Link, l policy.Link) {
	m.Rate, m.Transfers, m.BusyUntil, m.WaitingBytes = l.Rate, int64(l.Transfers), l.BusyUntil, l.WaitingBytes
}

// decode reads an answer. With keep, every block sent to the datacenter stays there.
func decode(m *policyv1.Decision, keep bool) policy.Decision {
	d := policy.Decision{WakeAt: m.WakeAt, Placements: make([]policy.Placement, len(m.Placements))}
	for i, p := range m.Placements {
		slot := policy.AnySlot
		if p.Slot != nil {
			slot = int(*p.Slot)
		}
		d.Placements[i] = policy.Placement{
			Task: int(p.Task), Node: int(p.Node), Slot: slot, Reason: p.Reason,
			Keep: p.Keep || keep && p.Node == policy.Datacenter,
		}
	}
	for _, f := range m.Figures {
		d.Figures = append(d.Figures, policy.Figure{
			Job: int(f.Job), Name: f.Name, Value: f.Value, PerTask: f.Task != nil, Task: int(f.GetTask()),
		})
	}
	return d
}
