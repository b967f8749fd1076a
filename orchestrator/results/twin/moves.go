package twin

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// measuredMoveTimes gives, by run, the median time of the moves that succeeded in a result folder.
func measuredMoveTimes(dir string) (map[int]time.Duration, error) {
	path := filepath.Join(dir, "moves.csv")
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	column := map[string]int{}
	for _, name := range []string{"run", "fetched_s", "end_s", "moved"} {
		if column[name] = slices.Index(rows[0], name); column[name] < 0 {
			return nil, fmt.Errorf("%s has no column %s", path, name)
		}
	}

	times := map[int][]time.Duration{}
	for i, row := range rows[1:] {
		run, runErr := strconv.Atoi(row[column["run"]])
		fetched, fetchedErr := strconv.ParseFloat(row[column["fetched_s"]], 64)
		end, endErr := strconv.ParseFloat(row[column["end_s"]], 64)
		moved, movedErr := strconv.ParseBool(row[column["moved"]])
		if err := errors.Join(runErr, fetchedErr, endErr, movedErr); err != nil {
			return nil, fmt.Errorf("%s: row %d: %w", path, i+1, err)
		}
		if moved {
			took := time.Duration((end - fetched) * float64(time.Second))
			times[run] = append(times[run], took.Round(time.Millisecond))
		}
	}
	medians := map[int]time.Duration{}
	for run, each := range times {
		slices.Sort(each)
		medians[run] = each[len(each)/2]
	}
	return medians, nil
}
