package reproduce

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"rundata/orchestrator/results"
	"rundata/orchestrator/studies/studytest"
)

const (
	manualPage  = "../../../docs/reproduction.md"
	manualSeeds = 5
)

// cells gives a figure and its conclusion as the manual's table does.
func cells(f Finding) string {
	conclusion := string(f.Conclusion)
	if f.Conclusion == Fails {
		conclusion = "**" + conclusion + "**"
	}
	return fmt.Sprintf("| %s | %s |", strings.ReplaceAll(f.Unit.interval(f.Ours), "-", "−"), conclusion)
}

func TestTheManualHasEveryFinding(t *testing.T) {
	manual := studytest.Open(t, manualPage)
	if !studytest.Whole() {
		t.Skip("takes minutes")
	}
	result, err := Run(t.Context(), Options{Seeds: manualSeeds, Jobs: DefaultJobs})
	require.NoError(t, err)
	for _, f := range result.Findings {
		manual.Has(t, fmt.Sprintf("| %s | %s | %s %s %s |", f.Claim, f.Paper, f.Rule, cells(f), f.Case))
	}
}

func TestTheManualHasTheGainOfASecondRounding(t *testing.T) {
	manual := studytest.Open(t, manualPage)
	var two, one results.Group
	for seed := range manualSeeds {
		set := []string{fmt.Sprint("jobs.count=", DefaultJobs), fmt.Sprint("seed=", 1+seed)}
		two.Runs = append(two.Runs, results.Summarise(simulate(t, "mixed", rundata, set...)))
		one.Runs = append(one.Runs, results.Summarise(simulate(t, "mixed", oneRounding, set...)))
	}
	gain, _ := results.PairedGain(two, one)
	found := Finding{Ours: gain, Unit: shares, Conclusion: positive(shares).judge(gain)}
	manual.Has(t, "| two roundings beat one |  | > 0 "+cells(found))
}

func TestTheManualHasTheTallyOfItsConclusions(t *testing.T) {
	manual := studytest.Open(t, manualPage)
	count := func(conclusion string) int { return strings.Count(string(manual), "| "+conclusion+" |") }
	holds, fails, unclear := count("holds"), count("**fails**"), count("unclear")
	manual.Has(t, fmt.Sprintf("Of %d claims, %d hold, %d fail, and for %d ", holds+fails+unclear, holds, fails, unclear))
}
