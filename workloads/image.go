package workloads

// Image is what a scenario adds to the image of its containers. The simulator ignores it.
type Image struct {
	Python bool
}
