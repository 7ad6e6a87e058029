package bench

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rrwd/rrwd"
)

// A CrowdRow is how one method did.
type CrowdRow struct {
	Method rrwd.CrowdMethod `json:"method"`
	Decay  bool             `json:"decay"`
	CrowdQuality
	MessagesPerSecond float64 `json:"messages_per_second"`
}

// Run finds the crowds under some settings, and judges them.
func (s *LabelledStream) Run(ctx context.Context, settings rrwd.Settings) (CrowdRow, error) {
	if every := time.Duration(settings.SnapshotEvery); judgeEvery%every != 0 {
		return CrowdRow{}, fmt.Errorf("snapshot_every must divide six hours, and %s does not", every)
	}
	messages := func(yield func(rrwd.Message, error) bool) {
		slices.Values(s.Messages)(func(m rrwd.Message) bool { return yield(m, ctx.Err()) })
	}
	row := CrowdRow{Method: settings.CrowdMethod, Decay: settings.ProfileHalfLife != 0}
	found, started := map[time.Time][]rrwd.Crowd{}, time.Now()
	for snapshot, err := range rrwd.FindCrowds(messages, settings) {
		if err != nil {
			return CrowdRow{}, err
		}
		if at := snapshot.At.UTC(); s.Judges(at) {
			found[at] = snapshot.Crowds
		}
	}
	row.MessagesPerSecond = float64(len(s.Messages)) / time.Since(started).Seconds()
	row.CrowdQuality = s.Judge(found)
	return row, nil
}

// Judges reports whether the snapshot of a time in UTC counts.
func (s *LabelledStream) Judges(at time.Time) bool { return s.judged[at] != nil }

// Judge returns the means over the judged times. At one that has no crowds, everyone is alone.
func (s *LabelledStream) Judge(found map[time.Time][]rrwd.Crowd) (mean CrowdQuality) {
	for at, labels := range s.judged {
		q, n := JudgeCrowds(found[at], labels), float64(len(s.judged))
		mean = CrowdQuality{mean.Precision + q.Precision/n, mean.Recall + q.Recall/n, mean.Score + q.Score/n}
	}
	return mean
}
