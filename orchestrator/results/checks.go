package results

import "rundata/orchestrator/verdict"

// Checks is what only a run on containers can say.
type Checks struct {
	CountsVerified bool `json:"counts_verified"`
	// CountFiles holds each data set's counts, relative to the folder.
	CountFiles []string `json:"count_files"`
	// LinkBytes is all that the links' own counters saw leave the nodes, headers included.
	LinkBytes int64           `json:"link_bytes"`
	Faithful  bool            `json:"faithful"`
	Verdict   verdict.Verdict `json:"verdict"`
}
