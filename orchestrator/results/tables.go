package results

import (
	"io"
	"slices"
	"strings"

	"rundata/orchestrator/core"
)

// table is one CSV file. Every row starts with the run, scenario, policy, seed and setting.
type table struct {
	file    string
	columns string
	rows    func(Record, *rows)
}

const jobColumns = "workload,data_set,tasks,arrival_s,end_s,jct_s,remote_s,wan_bytes,interrupted"

// Real times stay out of the job and task tables, which one seed fixes in a simulation.
var tables = []table{
	{"jobs.csv", "job," + jobColumns, jobRows},
	{"stages.csv", "job,stage," + jobColumns, stageRows},
	{"tasks.csv", "job,stage,task,data_set,block,bytes,accesses,node,slot,source,keep,estimate_s,placed_s,start_s,end_s,compute_s,wan_bytes,failures,interruptions,reason", taskRows},
	{"moves.csv", "job,stage,task,data_set,block,bytes,from,fetched_s,end_s,moved,error", moveRows},
	{"blocks.csv", "data_set,block,bytes,home,added_s", blockRows},
	{"changes.csv", "at_s,change,node,detail", changeRows},
	{"decisions.csv", "at_s,job,stage,placements,took_ms", decisionRows},
	{"figures.csv", "job,stage,name,value", figureRows},
}

// stage writes the whole job and the stage that one of the core's jobs is.
func (r Record) stage(id int, out *rows) *rows {
	whole, name := r.Plan.StageOf(id)
	return out.whole(whole).text(name)
}

// jobCells describes a job that is made of so many of the core's, from first on.
func (r Record) jobCells(job core.Job, first, count int, out *rows) {
	var workloads, sets []string
	for id := first; id < first+count; id++ {
		workloads, sets = appendNew(workloads, r.Plan.WorkloadName(id)), appendNew(sets, r.Plan.Sets[r.Jobs[id].Set].Name)
	}
	out.text(strings.Join(workloads, "+"), strings.Join(sets, "+")).whole(job.Tasks).
		seconds(job.Arrival, job.End, job.Time(), job.RemoteTime()).bytes(job.WANBytes).flag(job.Interrupted).end()
}

func appendNew(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// jobRows has whole jobs, so that the mean of the table is that of the summary.
func jobRows(r Record, out *rows) {
	stages := r.Plan.StagesPerJob()
	for id, job := range r.Whole() {
		r.jobCells(job, id*stages, stages, out.whole(id))
	}
}

func stageRows(r Record, out *rows) {
	if len(r.Plan.Stages) == 0 {
		return
	}
	for id, job := range r.Jobs {
		r.jobCells(job, id, 1, r.stage(id, out))
	}
}

func taskRows(r Record, out *rows) {
	nodes := r.Scenario.Topology.Nodes
	for id := range r.Tasks {
		t := &r.Tasks[id]
		r.stage(t.Job, out).whole(id).text(r.Plan.Sets[t.Block.Set].Name).whole(t.Block.Index).bytes(t.Bytes).whole(t.Accesses).
			text(nodes[t.Node].Name).whole(t.Slot).text(nodes[t.Source].Name).flag(t.Keep).
			seconds(t.Estimate, t.Placed, t.Start, t.End, t.Compute).bytes(t.WANBytes).whole(t.Failures, t.Interruptions).text(t.Reason).end()
	}
}

func moveRows(r Record, out *rows) {
	for _, m := range r.Moves {
		t := &r.Tasks[m.Task]
		r.stage(t.Job, out).whole(m.Task).text(r.Plan.Sets[m.Block.Set].Name).whole(m.Block.Index).bytes(t.Bytes).
			text(r.Scenario.Topology.Nodes[m.From].Name).seconds(m.Fetched, m.End).flag(m.Error == "").text(m.Error).end()
	}
}

func blockRows(r Record, out *rows) {
	added := additions(r)
	for index, set := range r.Plan.Sets {
		for i, at := range append(make([]float64, len(set.Blocks)-set.Added), added[index]...) {
			block := set.Blocks[i]
			out.text(set.Name).whole(i).bytes(block.Bytes).text(r.Scenario.Topology.Nodes[block.Home].Name).seconds(at).end()
		}
	}
}

func decisionRows(r Record, out *rows) {
	for _, d := range r.Decisions {
		r.stage(d.Job, out.seconds(d.At)).whole(d.Placements).number(milliseconds(d.Took), 'f', 3).end()
	}
}

func figureRows(r Record, out *rows) {
	for id, job := range r.Jobs {
		for _, figure := range job.Figures {
			r.stage(id, out).text(figure.Name).number(figure.Value, 'g', -1).end()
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
