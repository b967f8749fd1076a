package results

import (
	"encoding/json"
	"io"

	"rundata/orchestrator/core"
)

const eventsFile = "events.jsonl"

// table is one CSV file. Every row starts with the run, scenario, policy, seed and setting.
type table struct {
	file    string
	columns string
	rows    func(Record, *rows)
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

func jobRows(r Record, out *rows) {
	for id, job := range r.Jobs {
		out.whole(id).text(r.Plan.Sets[job.Set].Name).whole(job.Tasks).
			seconds(job.Arrival, job.End, job.Time(), job.RemoteTime()).bytes(job.WANBytes).end()
	}
}

func taskRows(r Record, out *rows) {
	nodes := r.Scenario.Topology.Nodes
	for id := range r.Tasks {
		t := &r.Tasks[id]
		out.whole(t.Job, id).text(r.Plan.Sets[t.Block.Set].Name).whole(t.Block.Index).bytes(t.Bytes).whole(t.Accesses).
			text(nodes[t.Node].Name).whole(t.Slot).text(nodes[t.Source].Name).flag(t.Keep).
			seconds(t.Estimate, t.Placed, t.Start, t.End, t.Compute).bytes(t.WANBytes).whole(t.Failures).text(t.Reason).end()
	}
}

func moveRows(r Record, out *rows) {
	for _, m := range r.Moves {
		t := &r.Tasks[m.Task]
		out.whole(t.Job, m.Task).text(r.Plan.Sets[m.Block.Set].Name).whole(m.Block.Index).bytes(t.Bytes).
			text(r.Scenario.Topology.Nodes[m.From].Name).seconds(m.Fetched, m.End).flag(m.Error == "").text(m.Error).end()
	}
}

func blockRows(r Record, out *rows) {
	for _, set := range r.Plan.Sets {
		for i, block := range set.Blocks {
			out.text(set.Name).whole(i).bytes(block.Bytes).text(r.Scenario.Topology.Nodes[block.Home].Name).end()
		}
	}
}

func decisionRows(r Record, out *rows) {
	for _, d := range r.Decisions {
		out.seconds(d.At).whole(d.Job, d.Placements).number(milliseconds(d.Took), 'f', 3).end()
	}
}

func figureRows(r Record, out *rows) {
	for id, job := range r.Jobs {
		for _, figure := range job.Figures {
			out.whole(id).text(figure.Name).number(figure.Value, 'g', -1).end()
		}
	}
}

func (t table) writeHeader(w io.Writer) error {
	_, err := io.WriteString(w, "run,scenario,policy,seed,setting,"+t.columns+"\n")
	return err
}

func (t table) writeRows(w io.Writer, run Run, record Record) error {
	out := newRows(w, run)
	t.rows(record, out)
	return out.err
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
