package results

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSmallTimesKeepThreeDigits(t *testing.T) {
	for value, want := range map[float64]string{
		0: "0.0", 15933.46: "15933.5", 48.24: "48.2", 10: "10.0", 9.999: "10.0", 3.917: "3.92", 1: "1.00",
		0.1: "0.100", 0.005: "0.00500", 0.001: "0.00100", -0.01234: "-0.0123", 1e-15: "0.000000000",
	} {
		assert.Equal(t, want, Seconds(value))
	}
	assert.Equal(t, "0.00512 ± 0.00030", Estimate{Mean: 0.00512, CI95: 0.0003, Seeds: 3}.Seconds())
}
