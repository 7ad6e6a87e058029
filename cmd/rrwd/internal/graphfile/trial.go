package graphfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// An inquiry keeps the start of a table, so that answers can be tried on it even if it came down a pipe.
type inquiry struct {
	asked     Answer
	start     *input
	trial     bool
	rows      [][]string
	otherwise func() []edit // for a question that its own edits do not solve
	// unanswered is why one of several files gave nothing, which matters only if they all do.
	unanswered error
}

// keepStart must be called before the first line of the table is read.
func (in *input) keepStart(kind string, opts Options) {
	if in.trial {
		return
	}
	if in.rest == "" {
		in.fill()
	}
	in.asked = Answer{Kind: kind, Options: opts}
	start := *in
	start.err = cmp.Or(start.err, errFarEnough)
	start.src, start.trial = failing{start.err}, true
	in.start = &start
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

const (
	shownRows  = 4
	maxAnswers = 5
	maxTrials  = 60
	// maxFollowUps bounds the further questions that one answer settles too.
	maxFollowUps = 2
)

// answer gives a question those of its edits that work.
func (in *input) answer(q *Question) {
	if in.start == nil {
		return
	}
	q.Rows = in.rows
	s := search{start: in.start}
	if s.try(in.asked, q.edits, 0); len(s.found) == 0 && in.otherwise != nil {
		s.try(in.asked, in.otherwise(), 0)
	}
	q.Answers = s.found
}

// A search tries edits on the start of a table.
type search struct {
	start  *input
	trials int
	found  []Answer
}

func (s *search) try(from Answer, edits []edit, followUps int) {
	for _, change := range edits {
		if s.trials++; s.trials > maxTrials || len(s.found) == maxAnswers {
			return
		}
		a, in := from, *s.start
		change(&a)
		err := a.read(&in)
		// Skipping rows is an answer to a few bad ones, and not to a wrong choice of columns.
		tolerated := in.Rows / 2
		if followUps > 0 {
			tolerated = in.Rows / 10
		}
		if q, asks := errors.AsType[*Question](err); asks && followUps < maxFollowUps {
			s.try(a, q.edits, followUps+1)
		} else if err == nil && in.Values > 0 && in.Bad <= tolerated && !slices.ContainsFunc(s.found, a.sameAs) {
			s.found = append(s.found, a)
		}
	}
}

func (a *Answer) sameAs(b Answer) bool {
	return fmt.Sprint(a.Kind, a.Options) == fmt.Sprint(b.Kind, b.Options)
}

// read reads in as the answer says, and notes what that gives.
func (a *Answer) read(in *input) (err error) {
	opts := a.Options
	opts.OnBadRow, opts.joined = nil, false
	for err = opts.Validate(); err == nil && in.Lines < opts.Skip; {
		_, err = in.line()
	}
	if err != nil {
		return err
	}
	switch a.Kind {
	case edgesKind:
		a.First, err = firstValues(in, opts, openEdgeRows)
	case basketsKind:
		a.First, err = firstValues(in, opts, openBaskets)
	case messagesKind:
		a.First, err = firstValues(in, opts, openMessages)
	default:
		a.First, err = firstValues(in, opts, openLabels)
	}
	a.Unused = in.Unused
	return err
}

func firstValues[T Value](in *input, opts Options, open func(*input, Options) (parser[T], error)) (first []string, _ error) {
	parse, err := open(in, opts)
	if err != nil {
		return nil, err
	}
	err = parse(func(value T) error {
		if err := value.Validate(); err != nil {
			return err
		}
		in.Values++
		first = noteFirst(first, value)
		return nil
	})
	return first, err
}
