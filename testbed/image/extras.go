package image

// Extras is what an image holds besides HDFS and the agent. The zero value is the plain image.
type Extras struct {
	// With both Spark and Python, the image has PySpark too.
	Spark  bool `json:",omitzero"`
	Python bool `json:",omitzero"`
	// Additions are a scenario's own.
	Additions Additions `json:",omitzero"`
}

// Equal reports whether both give one image.
func (e Extras) Equal(other Extras) bool {
	return e.Spark == other.Spark && e.Python == other.Python && e.Additions.Digest == other.Additions.Digest
}

// Covers reports whether an image with e will do where wanted is asked for.
func (e Extras) Covers(wanted Extras) bool { return len(e.Lacks(wanted)) == 0 }

// Lacks names what is wanted and e does not have.
func (e Extras) Lacks(wanted Extras) (names []string) {
	if wanted.Spark && !e.Spark {
		names = append(names, "Spark")
	}
	if wanted.Python && !e.Python {
		names = append(names, "Python")
	}
	if digest := wanted.Additions.Digest; digest != "" && digest != e.Additions.Digest {
		names = append(names, "the scenario's image.files and image.run as they are now")
	}
	return names
}
