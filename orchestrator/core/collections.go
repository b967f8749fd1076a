package core

import "slices"

// idSet is a set of IDs that remembers the order of insertion.
type idSet[ID ~int32] struct {
	members []ID
	has     []bool
}

func (s *idSet[ID]) add(id ID) {
	if missing := int(id) + 1 - len(s.has); missing > 0 {
		s.has = append(s.has, make([]bool, missing)...)
	}
	if !s.has[id] {
		s.has[id] = true
		s.members = append(s.members, id)
	}
}

// drain empties the set. The result is valid until the next add.
func (s *idSet[ID]) drain() []ID {
	members := s.members
	for _, id := range members {
		s.has[id] = false
	}
	s.members = members[:0]
	return members
}

// without removes a task from a list that has it. The first costs nothing to remove.
func without(ids []TaskID, id TaskID) []TaskID {
	i := slices.Index(ids, id)
	if i == 0 {
		return ids[1:]
	}
	return slices.Delete(ids, i, i+1)
}

// arena cuts short slices from long arrays, so that a million tasks with one
// input each take a thousand allocations.
type arena[T any] struct{ spare []T }

func (a *arena[T]) clone(values ...T) []T {
	const arraySize = 1024
	n := len(values)
	if len(a.spare) < n {
		a.spare = make([]T, max(n, arraySize))
	}
	cut := a.spare[:n:n]
	a.spare = a.spare[n:]
	copy(cut, values)
	return cut
}
