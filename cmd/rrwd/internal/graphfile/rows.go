package graphfile

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// eachRow visits the rows that --where keeps. An error of visit that is no [Question] blames the row.
func (t *table) eachRow(visit func(cells []string) error) (err error) {
	in := t.in
	for cells := []string(nil); ; {
		cells, err = t.dialect.read(in, cells)
		switch {
		case err == nil:
			if err = t.take(cells, visit); err == nil {
				continue
			}
		case isEnd(err) || errors.Is(err, errFarEnough):
			return t.checkSomeRowRead()
		case !isQuestion(err):
			return err
		}
		if cells == nil || t.hasObjects() {
			cells = []string{in.rowText}
		}
		if err := t.skipBad(cells, err); err != nil {
			return err
		}
	}
}

func (t *table) checkSomeRowRead() error {
	in := t.in
	if in.Values > 0 || in.Bad+in.Others == 0 {
		return nil
	}
	in.row, in.unanswered = 0, cmp.Or(in.unanswered, error(ask(errors.New("none of the rows can be read"))))
	if t.opts.joined && in.Bad == 0 {
		return nil
	}
	return in.unanswered
}

func (t *table) take(cells []string, visit func(cells []string) error) error {
	if t.header != nil && cells[0] == t.header[0] && slices.Equal(cells, t.header) {
		t.in.notData()
		return nil
	}
	if len(cells) > t.width && filled(cells[t.width:]) > 0 {
		return t.misshapen(fmt.Errorf("the row %.40q has more than the table's %d columns", cells[:t.width+1], t.width))
	}
	if t.conditions == nil {
		return visit(cells)
	}
	passes, err := t.passes(cells)
	if passes {
		return visit(cells)
	} else if err == nil {
		t.in.Filtered++
	}
	return err
}

// misshapen blames a row of the wrong length, or the table if it has many.
func (t *table) misshapen(problem error) error {
	if t.opts.SkipBad == "" && t.couldBeWide() && t.isRagged() {
		return ask(fmt.Errorf("%w; --wide reads rows of any length", problem), withWide)
	}
	return problem
}

// skipBad passes over a bad row if the user allows it, and otherwise asks.
func (t *table) skipBad(cells []string, err error) error {
	q, asks := errors.AsType[*Question](err)
	switch {
	case errors.Is(err, errStopped), asks && !q.badRow:
		return err
	case t.opts.SkipBad != "":
		if t.in.Bad++; t.opts.OnBadRow == nil {
			return nil
		}
		return t.opts.OnBadRow(t.in.row, err, cells)
	case !asks:
		q = badRow(err)
	}
	return ask(fmt.Errorf("%w; --skip-bad FILE leaves out such rows and writes them there", err),
		append([]edit{func(a *Answer) { a.Options.SkipBad = "bad-rows.csv" }}, q.edits...)...)
}

// each visits every row, with one value for each role: "" where there is none.
func (t *table) each(visit func(values []string) error) error {
	values, objects := make([]string, len(t.roles)), t.hasObjects()
	needed := slices.Max(t.places) + 1
	return t.eachRow(func(cells []string) error {
		for i, place := range t.places {
			values[i] = cellAt(cells, place)
		}
		if objects && t.isOtherEvent(cells) {
			t.in.Others++
			return nil
		}
		if objects || len(cells) < needed {
			if err := t.checkCells(cells); err != nil {
				return err
			}
		}
		if t.clock > 0 {
			if date := &values[slices.Index(t.places, t.clock-1)]; *date != "" {
				*date = strings.TrimSpace(*date + " " + cellAt(cells, t.clock))
			}
		}
		return visit(values)
	})
}

func (t *table) isOtherEvent(cells []string) bool {
	for i, place := range t.places {
		if t.roles[i].defining && !t.dialect.has(cells, place) {
			return true
		}
	}
	return false
}

// checkCells blames a row that lacks a required column, or has a list where one value belongs.
func (t *table) checkCells(cells []string) error {
	for i, place := range t.places {
		r := &t.roles[i]
		switch missing := !r.optional && !t.dialect.has(cells, place); {
		case missing && t.hasObjects():
			return fmt.Errorf("the object has no %q", cmp.Or(cellAt(t.names, place), r.flag))
		case missing:
			return t.misshapen(fmt.Errorf("the row %.40q has no column %d for the %s", cells, place+1, r.flag))
		case !r.many && t.hasObjects() && isList(cellAt(cells, place)):
			return fmt.Errorf("%q must be a string or a number", t.names[place])
		}
	}
	return nil
}

// ahead returns the coming values of one role, or of every column for -1, without consuming them.
func (t *table) ahead(role int) iter.Seq[string] {
	return func(yield func(string) bool) {
		var cells []string
		var err error
		for in := t.in.lookAhead(); ; {
			cells, err = t.dialect.read(in, cells)
			if err != nil && !isQuestion(err) {
				return // The real reading reports the error in its turn.
			}
			for place, cell := range cells {
				if (role < 0 || place == t.places[role]) && !yield(cell) {
					return
				}
			}
		}
	}
}

// emitAll emits the values of one row, or none of them if one is invalid.
func emitAll[T Value](emit func(T) error, values []T) error {
	for _, value := range values[min(1, len(values)):] {
		if err := value.Validate(); err != nil {
			return err
		}
	}
	for _, value := range values {
		if err := emit(value); err != nil {
			return err
		}
	}
	return nil
}
