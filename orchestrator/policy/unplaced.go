package policy

import (
	"slices"
	"sort"
)

// This file keeps State's two lists, of tasks and of reducers, in order of ID.

// unplaced is an entry of either list.
type unplaced interface {
	Task | Reducer
	id() int
	job() int
}

func (t Task) id() int     { return t.ID }
func (t Task) job() int    { return t.Job }
func (r Reducer) id() int  { return r.ID }
func (r Reducer) job() int { return r.Job }

// search returns where the ID is in the list, or where it belongs.
func search[T unplaced](list []T, id int) (int, bool) {
	var at int
	// The ID is read directly here, since a method of T costs a call for each step.
	switch list := any(list).(type) {
	case []Task:
		at = sort.Search(len(list), func(i int) bool { return list[i].ID >= id })
	case []Reducer:
		at = sort.Search(len(list), func(i int) bool { return list[i].ID >= id })
	}
	return at, at < len(list) && list[at].id() == id
}

// withdraw takes IDs out of the list, but for those that the same update offers
// again. To the policy those never left, and count as changed.
func withdraw[T unplaced](list []T, ids []int, offered []T) (left, gone []T) {
	if len(ids) == 0 || len(list) == 0 {
		return list, nil
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		at, found := search(list, id)
		if _, back := search(offered, id); found && !back {
			gone = append(gone, list[at])
		}
	}
	return drop(list, len(gone), func(i int) int { return gone[i].id() }), gone
}

// merge replaces the entries that are known and inserts the rest, moving each
// one that waits at most once.
func merge[T unplaced](list, sent []T) (merged, offered, changed []T) {
	var inserted []T
	for len(sent) > 0 && len(list) > 0 && sent[0].id() <= list[len(list)-1].id() {
		if at, found := search(list, sent[0].id()); found {
			list[at] = sent[0]
			changed = append(changed, sent[0])
		} else {
			inserted = append(inserted, sent[0])
		}
		sent = sent[1:]
	}

	// What is left of sent comes after all that wait. The others go in from the back.
	end := len(list)
	list = append(list, inserted...)
	for i, entry := range slices.Backward(inserted) {
		at, _ := search(list[:end], entry.id())
		copy(list[at+i+1:], list[at:end])
		list[at+i] = entry
		end = at
	}
	return append(list, sent...), slices.Concat(inserted, sent), changed
}

// drop closes the gaps from the nearer end, so that placing the oldest tasks
// costs nothing however many wait behind them.
func drop[T unplaced](list []T, count int, id func(int) int) []T {
	if len(list) == 0 {
		return list
	}
	gaps := make([]int, 0, 64)
	for i := range count {
		if at, found := search(list, id(i)); found {
			gaps = append(gaps, at)
		}
	}
	if len(gaps) == 0 {
		return list
	}
	slices.Sort(gaps)
	gaps = slices.Compact(gaps)

	switch {
	case len(gaps) == len(list):
		return list[:0]
	case gaps[len(gaps)-1] < len(list)-gaps[0]:
		for i, gap := range slices.Backward(gaps) {
			start := 0
			if i > 0 {
				start = gaps[i-1] + 1
			}
			copy(list[start+len(gaps)-i:], list[start:gap])
		}
		return list[len(gaps):]
	default:
		for i, gap := range gaps {
			end := len(list)
			if i+1 < len(gaps) {
				end = gaps[i+1]
			}
			copy(list[gap-i:], list[gap+1:end])
		}
		return list[:len(list)-len(gaps)]
	}
}
