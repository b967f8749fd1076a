package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNeighbouringDrawsAreUniformAndIndependent(t *testing.T) {
	neighbours := map[string]func(i int) (float64, float64){
		"seeds":   func(i int) (float64, float64) { return Draw(uint64(2*i), 3), Draw(uint64(2*i+1), 3) },
		"keys":    func(i int) (float64, float64) { return Draw(1, 2*i), Draw(1, 2*i+1) },
		"order":   func(i int) (float64, float64) { return Draw(1, i, -1), Draw(1, -1, i) },
		"lengths": func(i int) (float64, float64) { return Draw(0, i), Draw(0, i, 0) },
	}
	for name, pair := range neighbours {
		const side, perCell = 10, 500
		var cells [side * side]float64
		for i := range len(cells) * perCell {
			x, y := pair(i)
			cells[int(x*side)*side+int(y*side)]++
		}
		chiSquare := 0.0
		for _, count := range cells {
			chiSquare += (count - perCell) * (count - perCell) / perCell
		}
		assert.Less(t, chiSquare, 148.2, name) // The 99.9th percentile at 99 degrees of freedom.
	}
}
