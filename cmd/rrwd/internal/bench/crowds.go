package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

const oneDay = 24 * time.Hour

// A LabelledStream is messages, and what is known of their authors.
type LabelledStream struct {
	Messages []rrwd.Message // oldest first
	// judged holds, for each midnight that counts, the label of everyone who wrote in the day before.
	judged map[time.Time]map[string]string
}

// ReadLabelledStream reads a file of messages and one of labels. Midnights count from the fourth
// day on, if at least minActive authors with a label wrote in the day before.
func ReadLabelledStream(messagesPath, labelsPath string, minActive int) (*LabelledStream, error) {
	s := &LabelledStream{judged: map[time.Time]map[string]string{}}
	var labels map[string]string
	err := errors.Join(readFile(messagesPath, s.readMessages), readFile(labelsPath, func(r io.Reader) (err error) {
		labels, err = graphfile.Labels(r)
		return err
	}))
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(s.Messages, func(a, b rrwd.Message) int { return a.At.Compare(b.At) })
	for _, m := range s.Messages {
		midnight := m.At.UTC().Truncate(oneDay).Add(oneDay)
		early, unreached := midnight.Before(s.Messages[0].At.Truncate(oneDay).Add(3*oneDay)), midnight.After(s.Messages[len(s.Messages)-1].At)
		if label, known := labels[m.Author]; known && !early && !unreached {
			if s.judged[midnight] == nil {
				s.judged[midnight] = map[string]string{}
			}
			s.judged[midnight][m.Author] = label
		}
	}
	maps.DeleteFunc(s.judged, func(_ time.Time, authors map[string]string) bool { return len(authors) < max(minActive, 2) })
	if len(s.judged) == 0 {
		return nil, fmt.Errorf("from the fourth day on, no midnight follows a day with %d labelled authors; check the labels, or see --min-active", minActive)
	}
	return s, nil
}

func readFile(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := read(file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (s *LabelledStream) readMessages(r io.Reader) error {
	reader, err := graphfile.Messages(r, graphfile.Options{})
	if err != nil {
		return err
	}
	for m, err := range reader.All() {
		if err != nil {
			return err
		}
		s.Messages = append(s.Messages, m)
	}
	return nil
}

// A CrowdRow is how one method did.
type CrowdRow struct {
	Method rrwd.CrowdMethod `json:"method"`
	Decay  bool             `json:"decay"`
	CrowdQuality
	MessagesPerSecond float64 `json:"messages_per_second"`
}

// Run finds the crowds under some settings, and judges them.
func (s *LabelledStream) Run(ctx context.Context, settings rrwd.Settings) (CrowdRow, error) {
	if every := time.Duration(settings.SnapshotEvery); oneDay%every != 0 {
		return CrowdRow{}, fmt.Errorf("snapshot_every must divide a day, and %s does not", every)
	}
	messages := func(yield func(rrwd.Message, error) bool) {
		slices.Values(s.Messages)(func(m rrwd.Message) bool { return yield(m, ctx.Err()) })
	}
	row := CrowdRow{Method: settings.CrowdMethod, Decay: settings.ProfileHalfLife != 0}
	started := time.Now()
	for snapshot, err := range rrwd.FindCrowds(messages, settings) {
		if err != nil {
			return CrowdRow{}, err
		}
		s.Judge(&row.CrowdQuality, snapshot.At, snapshot.Crowds)
	}
	row.MessagesPerSecond = float64(len(s.Messages)) / time.Since(started).Seconds()
	return row, nil
}

// Judge adds the share of one snapshot to the means over all midnights.
func (s *LabelledStream) Judge(mean *CrowdQuality, at time.Time, crowds []rrwd.Crowd) {
	if labels := s.judged[at]; labels != nil {
		q, n := JudgeCrowds(crowds, labels), float64(len(s.judged))
		*mean = CrowdQuality{mean.Purity + q.Purity/n, mean.NMI + q.NMI/n, mean.Score + q.Score/n, mean.Largest + q.Largest/n}
	}
}
