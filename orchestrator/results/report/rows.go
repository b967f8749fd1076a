package report

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

// row holds the columns asked for of one line of a CSV file. It remembers the
// first cell that it could not read, so that callers need not check each.
type row struct {
	columns []string
	places  []int
	cells   []string
	err     error
}

// eachRow streams a file through visit. Its row is valid until visit returns.
func eachRow(path, columns string, visit func(*row)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := csv.NewReader(bufio.NewReaderSize(file, 1<<16))
	reader.ReuseRecord = true
	header, err := reader.Read()
	if err != nil {
		return fmt.Errorf("read the header of %s: %w", path, err)
	}
	r := row{columns: strings.Split(columns, ",")}
	for _, column := range r.columns {
		place := slices.Index(header, column)
		if place < 0 {
			return fmt.Errorf("%s has no column %q, so it is not as rundata wrote it", path, column)
		}
		r.places = append(r.places, place)
	}
	for {
		if r.cells, err = reader.Read(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read %s: %w", path, err)
		}
		if visit(&r); r.err != nil {
			line, _ := reader.FieldPos(0)
			return fmt.Errorf("%s:%d: %w", path, line, r.err)
		}
	}
}

func (r *row) text(column int) string { return r.cells[r.places[column]] }

func (r *row) refuse(column int, want string) {
	if r.err == nil {
		r.err = fmt.Errorf("%s: %q is not %s", r.columns[column], r.text(column), want)
	}
}

func (r *row) whole(column int) int {
	value, err := strconv.Atoi(r.text(column))
	if err != nil || value < 0 {
		r.refuse(column, "a whole number from 0")
		return 0
	}
	return value
}

// index reads a whole number below a limit.
func (r *row) index(column, limit int) int {
	value := r.whole(column)
	if value >= limit {
		r.refuse(column, fmt.Sprint("below ", limit))
		return 0
	}
	return value
}

func (r *row) number(column int) float64 {
	value, err := strconv.ParseFloat(r.text(column), 64)
	if err != nil || !(value >= 0) || math.IsInf(value, 0) {
		r.refuse(column, "a number from 0")
		return 0
	}
	return value
}

func (r *row) flag(column int) bool {
	value, err := strconv.ParseBool(r.text(column))
	if err != nil {
		r.refuse(column, "true or false")
	}
	return value
}

// node reads the name of one of the topology's nodes.
func (r *row) node(column int, nodes map[string]int) int {
	node, known := nodes[r.text(column)]
	if !known {
		r.refuse(column, "a node of the run's scenario")
	}
	return node
}
