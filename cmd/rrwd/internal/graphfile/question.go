package graphfile

import "errors"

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
