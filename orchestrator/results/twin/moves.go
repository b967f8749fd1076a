package twin

import (
	"path/filepath"
	"slices"
	"time"

	"rundata/orchestrator/results/csvtable"
)

// measuredMoveTimes gives, by run, the median time of the moves that succeeded in a result folder.
func measuredMoveTimes(dir string) (map[int]time.Duration, error) {
	const run, fetched, end, moved = 0, 1, 2, 3
	times := map[int][]time.Duration{}
	err := csvtable.Each(filepath.Join(dir, "moves.csv"), "run,fetched_s,end_s,moved", func(r *csvtable.Row) {
		took := time.Duration((r.Number(end) - r.Number(fetched)) * float64(time.Second))
		if id := r.Whole(run); r.Flag(moved) {
			times[id] = append(times[id], took.Round(time.Millisecond))
		}
	})
	if err != nil {
		return nil, err
	}
	medians := map[int]time.Duration{}
	for run, each := range times {
		slices.Sort(each)
		medians[run] = each[len(each)/2]
	}
	return medians, nil
}
