package policy

// Draw returns a number that is uniform in [0, 1) and depends on nothing but
// its arguments. Keyed by job and task, a random choice is the same on the
// containers and in the simulator, in whatever order events come.
func Draw(seed uint64, keys ...int) float64 {
	hash := splitMix(seed)
	for _, key := range keys {
		hash = splitMix(hash ^ uint64(key))
	}
	return float64(hash>>11) / (1 << 53)
}

// splitMix is one step of the SplitMix64 generator.
func splitMix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
