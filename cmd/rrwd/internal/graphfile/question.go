package graphfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rrwd/rrwd"
)

// The kinds of table, as --as names them.
const (
	edgesKind    = "edges"
	basketsKind  = "baskets"
	messagesKind = "messages"
	labelsKind   = "labels"
)

// A Question is the error for a table that cannot be read safely without the user's word.
type Question struct { //nolint:errname // It is an error only in that it ends the reading.
	Rows    [][]string // the first ones, as they were split
	Answers []Answer   // each has read the start of the file without a fault

	problem error
	edits   []edit // that may solve it
	badRow  bool   // the rest of the file can be read without this row
}

func (q *Question) Error() string { return q.problem.Error() }
func (q *Question) Unwrap() error { return q.problem }

func isQuestion(err error) bool { return errors.As(err, new(*Question)) }

// An Answer is one way to read a table.
type Answer struct {
	Kind    string
	Options Options
	First   []string // the first values that it gives
	Unused  []string // the columns that it leaves
}

// An edit changes the way a table is read.
type edit = func(*Answer)

func ask(problem error, edits ...edit) *Question { return &Question{problem: problem, edits: edits} }

// badRow blames one row, which --skip-bad would leave out.
func badRow(problem error, edits ...edit) *Question {
	return &Question{problem: problem, edits: edits, badRow: true}
}

// withColumn is the edit that gives a role a column.
func withColumn(flag, column string) edit {
	return func(a *Answer) { *a.Options.columns()[flag] = column }
}

func withKind(kind string) edit {
	return func(a *Answer) {
		o := &a.Options
		for _, column := range o.columns() {
			*column = ""
		}
		a.Kind, o.TimeFormat, o.Decimal, o.Split, o.Wide, o.Matrix = kind, "", "", "", false, false
	}
}

func withWide(a *Answer)   { a.Options.Wide = true }
func withMatrix(a *Answer) { a.Options.Matrix = true }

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
		a.First, err = firstValues(in, opts, openNames)
	}
	a.Unused = in.Unused
	return err
}

// A parser emits the values of an open table.
type parser[T Value] = func(emit func(T) error) error

func firstValues[T Value](in *input, opts Options, open func(*input, Options) (parser[T], error)) (first []string, _ error) {
	parse, err := open(in, opts)
	if err != nil {
		return nil, err
	}
	err = parse(func(value T) error {
		if err := value.Validate(); err != nil {
			return err
		}
		if in.Values++; len(first) < 2 {
			first = append(first, Describe(value))
		}
		return nil
	})
	return first, err
}

// Describe spells a value for a person, shortened and safe to print.
func Describe(value Value) string {
	var parts []string
	add := func(given bool, format string, args ...any) {
		if given {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	switch v := value.(type) {
	case rrwd.Edge:
		lone := v.Source == v.Target && v.Weight == 0
		add(lone, "vertex %.40q", v.Source)
		add(!lone, "%.40q to %.40q, weight %v", v.Source, v.Target, v.Weight)
	case rrwd.BasketItem:
		add(true, "basket %.40q has %.40q", v.Basket, v.Item)
		add(!v.At.IsZero(), "at %s", v.At.Format(time.DateTime))
		add(v.Weight > 0, "weight %d", v.Weight)
	case rrwd.Message:
		add(true, "%.40q wrote %.40q", v.Author, v.Text)
		add(!v.At.IsZero(), "at %s", v.At.Format(time.DateTime))
		add(v.ID != "", "id %.40q", v.ID)
	case rrwd.Label:
		add(true, "%.40q is called %.40q", v.Vertex, v.Label)
	}
	return strings.Join(parts, ", ")
}
