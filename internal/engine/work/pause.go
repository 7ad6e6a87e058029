package work

import "time"

// LongestPause is the most that [PauseAfter] returns.
const LongestPause = time.Minute

// PauseAfter returns the time from the start of some recurring work, such as a preview, to the start
// of the next. The work then takes at most a third of an updater's time, and runs at most once a second.
func PauseAfter(cost time.Duration) time.Duration { return min(max(3*cost, time.Second), LongestPause) }
