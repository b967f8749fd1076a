package topologies

// Size is a number of bytes.
type Size int64

// Rate is a number of bytes a second.
type Rate float64

// Mbit is one megabit a second.
const Mbit Rate = 1e6 / 8

// Payload is what TCP delivers over a link of this rate: 1448 bytes of each
// 1514-byte frame.
func (r Rate) Payload() Rate { return r * 1448 / 1514 }
