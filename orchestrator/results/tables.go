package results

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"rundata/orchestrator/core"
)

const eventsFile = "events.jsonl"

// table is one CSV file. Every row starts with the run, scenario, policy, seed and setting.
type table struct {
	file    string
	columns string
	rows    func(r Record, emit func(cells ...string))
}

// Real times stay out of the job and task tables, which one seed fixes in a simulation.
var tables = []table{
	{"jobs.csv", "job,data_set,tasks,arrival_s,end_s,jct_s,remote_s,wan_bytes", jobRows},
	{"tasks.csv", "job,task,data_set,block,bytes,accesses,node,slot,source,keep,estimate_s,placed_s,start_s,end_s,compute_s,wan_bytes,failures,reason", taskRows},
	{"moves.csv", "job,task,data_set,block,bytes,from,fetched_s,end_s,moved,error", moveRows},
	{"blocks.csv", "data_set,block,bytes,home", blockRows},
	{"decisions.csv", "at_s,job,placements,took_ms", decisionRows},
	{"figures.csv", "job,name,value", figureRows},
}

func jobRows(r Record, emit func(...string)) {
	for id, job := range r.Jobs {
		emit(whole(id), setName(r, job.Set), whole(job.Tasks), seconds(job.Arrival), seconds(job.End), seconds(job.Time()),
			seconds(job.RemoteTime()), whole(job.WANBytes))
	}
}

func taskRows(r Record, emit func(...string)) {
	for id := range r.Tasks {
		t := &r.Tasks[id]
		emit(whole(t.Job), whole(id), setName(r, t.Block.Set), whole(t.Block.Index), whole(t.Bytes), whole(t.Accesses),
			nodeName(r, t.Node), whole(t.Slot), nodeName(r, t.Source), strconv.FormatBool(t.Keep),
			seconds(t.Estimate), seconds(t.Placed), seconds(t.Start), seconds(t.End), seconds(t.Compute),
			whole(t.WANBytes), whole(t.Failures), Text(t.Reason))
	}
}

func moveRows(r Record, emit func(...string)) {
	for _, m := range r.Moves {
		t := &r.Tasks[m.Task]
		emit(whole(t.Job), whole(m.Task), setName(r, m.Block.Set), whole(m.Block.Index), whole(t.Bytes), nodeName(r, m.From),
			seconds(m.Fetched), seconds(m.End), strconv.FormatBool(m.Error == ""), Text(m.Error))
	}
}

func blockRows(r Record, emit func(...string)) {
	for set, data := range r.Plan.Sets {
		for i, block := range data.Blocks {
			emit(setName(r, set), whole(i), whole(block.Bytes), nodeName(r, block.Home))
		}
	}
}

func decisionRows(r Record, emit func(...string)) {
	for _, d := range r.Decisions {
		emit(seconds(d.At), whole(d.Job), whole(d.Placements), strconv.FormatFloat(milliseconds(d.Took), 'f', 3, 64))
	}
}

func figureRows(r Record, emit func(...string)) {
	for id, job := range r.Jobs {
		for _, figure := range job.Figures {
			emit(whole(id), Text(figure.Name), strconv.FormatFloat(figure.Value, 'g', -1, 64))
		}
	}
}

func (t table) writeHeader(w io.Writer) error {
	_, err := io.WriteString(w, "run,scenario,policy,seed,setting,"+t.columns+"\n")
	return err
}

func (t table) writeRows(w io.Writer, run Run, record Record) error {
	out := csv.NewWriter(w)
	row := []string{whole(run.ID), Text(run.Scenario), Text(run.Policy), strconv.FormatUint(run.Seed, 10), Text(run.Setting.String())}
	shared := len(row)
	t.rows(record, func(cells ...string) {
		row = append(row[:shared], cells...)
		_ = out.Write(row) // Error reports it
	})
	out.Flush()
	return out.Error()
}

func writeEvents(w io.Writer, run int, events []core.Event) error {
	encoder := json.NewEncoder(w)
	line := struct {
		Run int `json:"run"`
		core.Event
	}{Run: run}
	for _, line.Event = range events {
		if err := encoder.Encode(&line); err != nil {
			return err
		}
	}
	return nil
}

// Text is a user's text as a CSV cell: with an apostrophe before anything that
// a spreadsheet would run as a formula.
func Text(s string) string {
	if s != "" && strings.ContainsAny(s[:1], "=+-@\t\r") {
		return "'" + s
	}
	return s
}

func setName(r Record, set int) string   { return Text(r.Plan.Sets[set].Name) }
func nodeName(r Record, node int) string { return Text(r.Scenario.Topology.Nodes[node].Name) }
func whole[N int | int64](n N) string    { return strconv.FormatInt(int64(n), 10) }
func seconds(s float64) string           { return strconv.FormatFloat(s, 'f', 6, 64) }
