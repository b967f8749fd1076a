package sim

// queue is a heap, least key first, whose members can change their key or leave.
// Keys lie in the heap's own array, which makes it about twice as fast as container/heap.
type queue[T any] []queued[T]

type queued[T any] struct {
	key float64
	*member[T]
}

// member is a value's place in one queue.
type member[T any] struct {
	value T
	place int // counts from 1, and is 0 outside the queue
}

// set adds a member or changes its key.
func (q *queue[T]) set(m *member[T], key float64) {
	if m.place == 0 {
		*q = append(*q, queued[T]{})
		m.place = len(*q)
	}
	q.sift(m.place-1, queued[T]{key, m})
}

// remove takes a member out, if it is in.
func (q *queue[T]) remove(m *member[T]) {
	if m.place == 0 {
		return
	}
	hole, end := m.place-1, len(*q)-1
	last := (*q)[end]
	(*q)[end], *q, m.place = queued[T]{}, (*q)[:end], 0
	if hole < end {
		q.sift(hole, last)
	}
}

// sift moves a hole up or down to where the entry belongs, and fills it.
func (q queue[T]) sift(hole int, entry queued[T]) {
	for hole > 0 && entry.key < q[(hole-1)/2].key {
		q.put(hole, q[(hole-1)/2])
		hole = (hole - 1) / 2
	}
	for child := 2*hole + 1; child < len(q); child = 2*hole + 1 {
		if child+1 < len(q) && q[child+1].key < q[child].key {
			child++
		}
		if q[child].key >= entry.key {
			break
		}
		q.put(hole, q[child])
		hole = child
	}
	q.put(hole, entry)
}

func (q queue[T]) put(i int, entry queued[T]) { q[i], entry.place = entry, i+1 }

// matching returns the values that pass a test.
func (q queue[T]) matching(test func(T) bool) (values []T) {
	for _, entry := range q {
		if test(entry.value) {
			values = append(values, entry.value)
		}
	}
	return values
}

// keyOf is the key of a member that is in the queue.
func (q queue[T]) keyOf(m *member[T]) float64 { return q[m.place-1].key }

// least is the first key, or +Inf if there is none.
func (q queue[T]) least() float64 {
	if len(q) == 0 {
		return never
	}
	return q[0].key
}
