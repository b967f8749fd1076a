package topologies

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"

	"rundata/topologies/strict"
)

// Share is a fraction that people write as a percentage.
type Share float64

var percentPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)\p{Zs}*%$`)

// ParseShare insists on the sign, since a bare 0.5 could mean 50% or 0.5%.
func ParseShare(text string) (Share, error) {
	if parts := percentPattern.FindStringSubmatch(text); parts != nil {
		if fraction, err := strconv.ParseFloat(parts[1]+"e-2", 64); err == nil {
			return Share(fraction), nil
		}
	}
	return 0, fmt.Errorf("%s is not a percentage; write one with its sign, as in 10%% or 2.5%%", strict.Quote(text))
}

// String shifts the decimal point, so that [ParseShare] reads the share back exactly.
func (s Share) String() string {
	percent, finite := new(big.Rat).SetString(strconv.FormatFloat(float64(s), 'f', -1, 64) + "e2")
	if !finite {
		return fmt.Sprint(float64(s))
	}
	digits, _ := percent.FloatPrec()
	return percent.FloatString(digits) + "%"
}
