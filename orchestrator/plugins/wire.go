package plugins

import (
	"rundata/orchestrator/policy"
	"rundata/orchestrator/policy/policyv1"
)

// encoder fills one message again and again, so that a call allocates little.
type encoder struct {
	message policyv1.Update
	// Every node's lists are cut from these.
	slotIndex, slotTasks          []int64
	slotBusyUntil, slotQueuedWork []float64
}

// encode returns a message that is valid until the next call.
func (e *encoder) encode(u policy.Update) *policyv1.Update {
	m := &e.message
	m.Now = u.Now
	m.Nodes = resize(m.Nodes, len(u.Nodes))
	e.slotIndex, e.slotTasks = e.slotIndex[:0], e.slotTasks[:0]
	e.slotBusyUntil, e.slotQueuedWork = e.slotBusyUntil[:0], e.slotQueuedWork[:0]
	for i := range u.Nodes {
		e.encodeNode(m.Nodes[i], &u.Nodes[i])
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

func (e *encoder) encodeNode(m *policyv1.Node, u *policy.NodeUpdate) {
	n := &u.Node
	m.Index, m.Name, m.Rack, m.Alive, m.Slowdown = int64(u.Index), n.Name, n.Rack, n.Alive, n.Slowdown
	m.Waiting, m.WaitingWork = int64(n.Waiting), n.WaitingWork
	first := len(e.slotIndex)
	for i, slot := range n.Slots {
		e.slotIndex, e.slotTasks = append(e.slotIndex, int64(u.IndexOf(i))), append(e.slotTasks, int64(slot.Tasks))
		e.slotBusyUntil, e.slotQueuedWork = append(e.slotBusyUntil, slot.BusyUntil), append(e.slotQueuedWork, slot.QueuedWork)
	}
	m.SlotIndex, m.SlotTasks = e.slotIndex[first:], e.slotTasks[first:]
	m.SlotBusyUntil, m.SlotQueuedWork = e.slotBusyUntil[first:], e.slotQueuedWork[first:]
	m.Up, m.Down = encodeLink(n.Up), encodeLink(n.Down)
}

func encodeLink(l policy.Link) *policyv1.Link {
	if l == (policy.Link{}) {
		return nil
	}
	return &policyv1.Link{Rate: l.Rate, Transfers: int64(l.Transfers), BusyUntil: l.BusyUntil, WaitingBytes: l.WaitingBytes}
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
