package topologies

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSpellingsOfOneRate(t *testing.T) {
	for _, text := range []string{
		"15Mbps", "15 Mbit/s", "15mbit", "1.875MB/s", "15mbps", "15Mb/s", "15 MBit/s", "15Mbits/sec", "15\u00a0Mbit/s",
		"1.875MBps", "1875kB/s", "1875 KB/s", "0.015Gbit", ".015Gbps", "15000000bps", "1875000 bytes/s", " 15.0Mbps ",
	} {
		rate, err := ParseRate(text)
		require.NoError(t, err)
		assert.Equal(t, 15*Mbit, rate, text)
		assert.Equal(t, 15.0, rate.Mbit())
	}
}

func TestBadRates(t *testing.T) {
	for text, want := range map[string]string{
		"15":                              "has no unit",
		"15M":                             "has no known unit of rate",
		"15MB":                            "has no known unit of rate",
		"15Mbit/h":                        "has no known unit of rate",
		"15mb/s":                          "could mean bits or bytes",
		"15MBPS":                          "could mean bits or bytes",
		"1,875MB/s":                       "has a comma",
		"-15Mbps":                         "is negative",
		"1 5Mbps":                         "is not a rate",
		"":                                "is not a rate",
		"NaN":                             "is not a rate",
		strings.Repeat("9", 400) + "Mbps": "is too large",
	} {
		_, err := ParseRate(text)
		require.ErrorContains(t, err, want, text)
		assert.ErrorContains(t, err, "15Mbit/s, 15Mbps or 15mbit, or bytes as in 1.875MB/s")
	}
}

func TestParseSize(t *testing.T) {
	for text, want := range map[string]Size{
		"10.4MB": 10_400_000, "8 GB": 8e9, "8gb": 8e9, "500kB": 5e5, "500KB": 5e5, "12B": 12,
		"128MiB": 128 << 20, "1.5GiB": 3 << 29, "10.4MiB": 10_905_190,
	} {
		size, err := ParseSize(text)
		require.NoError(t, err)
		assert.Equal(t, want, size, text)
	}
	for text, want := range map[string]string{
		"1024": "has no unit", "8G": "no known unit", "8MB/s": "no known unit", "8Gb": "bits or bytes",
		"10,4MB": "has a comma", "99999999TB": "is too large",
	} {
		_, err := ParseSize(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestUnitsPrintAsPeopleWriteThem(t *testing.T) {
	for want, size := range map[string]Size{
		"0B": 0, "999B": 999, "650kB": 650e3, "10.4MB": 10.4e6, "20GB": 20e9, "64KiB": 64 << 10, "128MiB": 128 << 20, "1GiB": 1 << 30,
	} {
		assert.Equal(t, want, size.String())
	}
	for want, rate := range map[string]Rate{"15Mbit/s": 15 * Mbit, "1.5Gbit/s": 1500 * Mbit, "10kbit/s": Mbit / 100, "20.8Mbit/s": 2.6e6} {
		assert.Equal(t, want, rate.String())
	}
	assert.Equal(t, "2.6MB/s", Rate(2.6e6).ByteString())
}

func TestUnitsReadBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		requireSizeReadsBack(t, Size(random.Int64()>>random.IntN(63)))
		requireRateReadsBack(t, Rate(math.Ldexp(random.Float64(), random.IntN(60)-10)))
	}
}

func requireSizeReadsBack(t *testing.T, size Size) {
	t.Helper()
	again, err := ParseSize(size.String())
	require.NoError(t, err)
	require.Equal(t, size, again)
}

func requireRateReadsBack(t *testing.T, rate Rate) {
	t.Helper()
	for _, text := range []string{rate.String(), rate.ByteString()} {
		again, err := ParseRate(text)
		require.NoError(t, err)
		require.Equal(t, rate, again)
	}
}

func FuzzUnits(f *testing.F) {
	for _, text := range []string{"15 Mbit/s", "1.875MB/s", "10.4MiB", "0b", "1.kbps", "15", "0." + strings.Repeat("0", 315) + "1bit"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rate, rateErr := ParseRate(text)
		size, sizeErr := ParseSize(text)
		require.False(t, rateErr == nil && sizeErr == nil, "both a rate and a size")
		requireRateReadsBack(t, rate)
		requireSizeReadsBack(t, size)
	})
}
