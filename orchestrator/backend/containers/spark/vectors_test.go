package spark

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/workloads/wordcount"
	"rundata/workloads/work"
)

// The Java tests hold the executors' work to the same file.
func TestTheVectorsAreThePlainComputations(t *testing.T) {
	text, err := os.ReadFile("../../../../testbed/image/spark/src/test/resources/vectors.json")
	require.NoError(t, err)
	var vectors []struct {
		Work Work
		// Text has one character for each byte.
		Text   string
		Digest struct{ Words, Sum int64 }
	}
	require.NoError(t, json.Unmarshal(text, &vectors))
	require.NotEmpty(t, vectors)
	for i, v := range vectors {
		var block []byte
		for _, b := range v.Text {
			block = append(block, byte(b))
		}
		counts := wordcount.Counts{}
		work.Spec(v.Work).AddPlain(counts, block)
		digest := counts.Digest()
		assert.Equal(t, []int64{v.Digest.Words, v.Digest.Sum}, []int64{int64(digest.Words), int64(digest.Sum)}, "vector %d", i)
	}
}

func TestAFailureKeepsItsMessagesAndLosesItsStack(t *testing.T) {
	const failure = "java.io.IOException: no\n\tat a.B.c(B.java:1)\nCaused by: worse\n\t... 3 more\n"
	assert.Equal(t, "java.io.IOException: no\nCaused by: worse", withoutStack(failure))
}
