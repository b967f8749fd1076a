package report

import (
	"cmp"
	"fmt"

	"golang.org/x/sync/errgroup"

	"rundata/orchestrator/plugins"
	"rundata/orchestrator/results/csvtable"
)

// readDetails follows readJobs, which finds when each run ended.
func (f *folder) readDetails() error {
	for id, d := range f.details {
		d.activity, d.blocks = newActivity(d.topology, f.Runs[id].Tasks, d.end), newWhereabouts(d.topology, d.end)
	}
	var readers errgroup.Group
	readers.Go(f.readTasks)
	readers.Go(f.readBlocks)
	readers.Go(f.readChanges)
	if err := readers.Wait(); err != nil {
		return err
	}
	for _, run := range f.Runs {
		if d := f.details[run.ID]; d != nil {
			if err := cmp.Or(f.checkRows("tasks.csv", run, d.tasks, run.Tasks), f.checkRows("moves.csv", run, d.blocks.moves, run.BlocksMoved)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *folder) readTasks() error {
	const run, job, id, node, slot, source, keep, start, end, stage = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
	return csvtable.Each(f.path("tasks.csv"), "run,job,task,node,slot,source,keep,start_s,end_s,stage", func(r *csvtable.Row) {
		d := f.details[r.Whole(run)]
		if d == nil {
			return
		}
		t := task{node: r.Node(node, d.nodes), source: r.Node(source, d.nodes), start: r.Number(start), end: r.Number(end)}
		if d.activity.exact {
			t.job, t.id, t.slot, t.keep = r.Whole(job), r.Whole(id), r.Index(slot, maxExactSlots+maxExactTasks), r.Flag(keep)
			t.stage = d.activity.stageIndex(printable(r.Text(stage)))
		}
		d.tasks++
		d.activity.add(t)
	})
}

func (f *folder) readBlocks() error {
	const run, node, at, moved = 0, 1, 2, 3
	err := csvtable.Each(f.path("blocks.csv"), "run,home,added_s", func(r *csvtable.Row) {
		if d := f.details[r.Whole(run)]; d != nil {
			d.blocks.add(r.Node(node, d.nodes), r.Number(at))
		}
	})
	if err != nil {
		return err
	}
	return csvtable.Each(f.path("moves.csv"), "run,from,end_s,moved", func(r *csvtable.Row) {
		if d := f.details[r.Whole(run)]; d != nil && r.Flag(moved) {
			d.blocks.move(r.Node(node, d.nodes), r.Number(at))
		}
	})
}

func timelineSection(folders []*folder) section {
	s := section{ID: "timeline", Title: "Timeline"}
	for _, f := range folders {
		for _, run := range f.Runs {
			d := f.details[run.ID]
			if d == nil {
				continue
			}
			v := view{Label: f.runLabel(run), Figures: []figure{d.activity.figure(d.arrivals), d.blocks.figure()}, Tables: d.changeTables()}
			d.addChanges(&v.Figures[0])
			v.Figures[0].Caption += " Drag the handles to zoom."
			for i := range v.Figures {
				if unfaithful(run) {
					v.Figures[i].X.Name += ", in an unfaithful run"
				}
			}
			s.Views = append(s.Views, v)
			if s.First == 0 && run.Policy == plugins.Subject() {
				s.First = len(s.Views) - 1
			}
		}
		if drawn := len(f.details); drawn > 0 && drawn < len(f.Runs) {
			s.Notes = append(s.Notes, f.prefixed(fmt.Sprintf("%d of the %s are drawn here, first seeds first.", drawn, counted(len(f.Runs), "run"))))
		}
	}
	return s
}
