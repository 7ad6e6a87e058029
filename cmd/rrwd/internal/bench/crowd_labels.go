package bench

import (
	"fmt"
	"io"
	"os"
	"slices"
	"sort"
	"time"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

const (
	oneDay      = 24 * time.Hour
	judgeEvery  = 6 * time.Hour
	judgedTimes = 8
)

// StreamFiles says where messages and their labels are.
type StreamFiles struct {
	Messages string
	Options  graphfile.Options
	Labels   string // a table of authors and labels; without one, the messages have a column "label"
}

// A LabelledStream is messages, and what is known of their authors.
type LabelledStream struct {
	Messages []rrwd.Message // oldest first
	// judged holds, for each time that counts, the latest label of everyone who wrote in the day before.
	judged map[time.Time]map[string]string
}

type labelledMessage struct {
	rrwd.Message
	label string
}

// ReadLabelledStream reads a stream, and picks up to eight times to judge it at: multiples of six
// hours with at least minActive labelled authors in the day before.
func ReadLabelledStream(files StreamFiles, minActive int) (*LabelledStream, error) {
	messages, err := files.read()
	if err != nil {
		return nil, err
	}
	return newLabelledStream(messages, minActive)
}

func newLabelledStream(messages []labelledMessage, minActive int) (*LabelledStream, error) {
	slices.SortStableFunc(messages, func(a, b labelledMessage) int { return a.At.Compare(b.At) })
	times := busyTimes(messages, max(minActive, 1))
	if len(times) == 0 {
		return nil, fmt.Errorf("no multiple of six hours within the stream follows a day with %d labelled authors; check the labels, or see --min-active", minActive)
	}
	s := &LabelledStream{judged: map[time.Time]map[string]string{}}
	for _, m := range messages {
		s.Messages = append(s.Messages, m.Message)
	}
	for i := range min(len(times), judgedTimes) {
		at := times[i*max(len(times)/judgedTimes, 1)]
		s.judged[at] = map[string]string{}
		for _, m := range dayBefore(at, messages) {
			s.judged[at][m.Author] = m.label
		}
	}
	return s, nil
}

func busyTimes(messages []labelledMessage, minActive int) (times []time.Time) {
	if len(messages) == 0 {
		return nil
	}
	for at := messages[0].At.UTC().Truncate(judgeEvery); at.Before(messages[len(messages)-1].At); at = at.Add(judgeEvery) {
		labelled, stillLabelled := map[string]bool{}, map[string]bool{}
		for _, m := range dayBefore(at, messages) {
			delete(stillLabelled, m.Author)
			if m.label != "" {
				labelled[m.Author], stillLabelled[m.Author] = true, true
			}
		}
		if len(labelled) >= minActive && len(stillLabelled) > 0 {
			times = append(times, at)
		}
	}
	return times
}

func dayBefore(at time.Time, messages []labelledMessage) []labelledMessage {
	after := func(t time.Time) int {
		return sort.Search(len(messages), func(i int) bool { return messages[i].At.After(t) })
	}
	return messages[after(at.Add(-oneDay)):after(at)]
}

func (f StreamFiles) read() (messages []labelledMessage, err error) {
	err = f.eachMessage(f.Options, func(m rrwd.Message) { messages = append(messages, labelledMessage{Message: m}) })
	if err != nil {
		return nil, err
	}
	if f.Labels != "" {
		return messages, readFile(f.Labels, func(r io.Reader) error {
			labels, err := graphfile.AuthorClasses(r)
			for i, m := range messages {
				messages[i].label = labels[m.Author]
			}
			return err
		})
	}
	// The reader of messages knows no labels, so a second pass reads them in the place of ids.
	options, row := f.Options, 0
	options.ID = "label"
	err = f.eachMessage(options, func(m rrwd.Message) {
		if row < len(messages) {
			messages[row].label = m.ID
		}
		row++
	})
	if err != nil || row != len(messages) {
		return nil, fmt.Errorf(`%s: no column "label" could be read for each message; add one, or give --labels`, f.Messages)
	}
	return messages, nil
}

func (f StreamFiles) eachMessage(options graphfile.Options, use func(rrwd.Message)) error {
	return readFile(f.Messages, func(r io.Reader) error {
		reader, err := graphfile.Messages(r, options)
		if err != nil {
			return err
		}
		for m, err := range reader.All() {
			if err != nil {
				return err
			}
			use(m)
		}
		return nil
	})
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
