package crowd

import (
	"math"
	"time"
)

// An instant is microseconds since the Unix epoch, which is as fine as PostgreSQL keeps time.
type instant = int64

// A halfLife is how fast something fades. With 0 it never does.
type halfLife time.Duration

// remaining returns the share that is left at a later instant: the paper's lambda to the power of the
// time between them.
func (h halfLife) remaining(from, to instant) float64 {
	if h == 0 || from == to {
		return 1
	}
	return math.Exp2(float64(from-to) / float64(time.Duration(h).Microseconds()))
}

// A fading number is kept as of the last time that it changed, which makes adding to it O(1)
// (Propositions 3.1 and 3.2).
type fading struct {
	Value float64
	At    instant
}

// negligible is the score under which a term counts as never seen. Every read applies this limit,
// so results do not depend on when such a term is dropped from memory.
const negligible = 0.25

func (f fading) at(now instant, h halfLife) float64 {
	if f.Value == 0 {
		return 0
	}
	if value := f.Value * h.remaining(min(f.At, now), now); value >= negligible {
		return value
	}
	return 0
}

func (f *fading) add(amount float64, now instant, h halfLife) {
	*f = fading{f.at(now, h) + amount, now}
}
