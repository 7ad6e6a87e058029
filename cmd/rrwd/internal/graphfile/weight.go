package graphfile

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
)

// weights reads the weights of one file.
type weights struct {
	convention[float64]
	in   *input
	role role
	// attribute holds the weight in a file whose edges name their values.
	attribute string
}

func weightRole(opts Options) role {
	return role{
		flag: "weight", choice: opts.Weight, optional: true, guess: guessWeight, suits: suitsWeight,
		names: usualNames("weight edgeweight combinedscore "+measures, "", "s"), rivals: []string{measures},
	}
}

const measures = "similarity sim score strength value count frequency freq w wt support"

// guessWeight takes the third column, unless it holds words or times, or a later one could be the weight too.
func guessWeight(t *table) int {
	const third = 2
	cells := t.column(third)
	if slices.Contains(t.places, third) || all(cells, isTime) ||
		len(cells) > 0 && !slices.ContainsFunc(cells, func(cell string) bool { return isNumber(cell) || isPythonDict(cell) }) ||
		t.in.Direction == "" && len(t.candidates(t.roles[weightValue])) > 1 {
		return -1
	}
	return third
}

// askAboutWeight refuses to weigh every edge 1 while a column of numbers goes unread.
func (t *table) askAboutWeight() error {
	if t.places[weightValue] >= 0 || t.opts.Weight != "" {
		return nil
	}
	none := withColumn("weight", NoColumn)
	if cells := t.column(2); t.names == nil && slices.Contains(t.free(), 2) && all(cells, isTime) {
		return ask(fmt.Errorf("column 3 holds values such as %.40q, which look like times; say --weight 3 or --weight %s", cells[0], NoColumn),
			none, withColumn("weight", "3"))
	}
	if edits := t.proposals([]int{weightValue}); len(edits) > 0 {
		return ask(fmt.Errorf("no column is known as the weight, but some hold numbers; choose one with --weight, or say --weight %s", NoColumn),
			append(edits[:min(len(edits), maxAnswers-1)], none)...)
	}
	return nil
}

func newWeights(in *input, opts Options, ahead iter.Seq[string]) *weights {
	w := &weights{in: in, role: weightRole(opts)}
	w.readings = []reading[float64]{withDecimalPoint, withDecimalComma}
	w.equal, w.ahead = func(a, b float64) bool { return a == b }, ahead
	if opts.Decimal != "" {
		w.settle(opts.Decimal != ",")
	}
	return w
}

// parse returns the weight in a cell: 1 if it is empty.
func (w *weights) parse(cell string) (float64, error) {
	if weight, ok := shortDecimal(cell, w.settledOnFirst); ok {
		return weight, nil
	}
	if cell == "" {
		w.in.Unweighted++
		return 1, nil
	}
	if isPythonDict(cell) {
		return w.parseAmong(pythonDict(cell))
	}
	weight, err := w.read(cell)
	switch {
	case err == nil:
		return weight, nil
	case errors.Is(err, errUnreadable) && isNumber(cell):
		return 0, fmt.Errorf("weight %.40q does not use the decimal mark of the rest of the file; see --decimal", cell)
	case errors.Is(err, errUnreadable):
		return 0, badRow(fmt.Errorf("weight %.40q is not a number; see --weight", cell), withColumn("weight", NoColumn))
	case w.in.Delimiter != ";" && !strings.Contains(cell, ","):
		// Semicolons are what programs write where 1.234 can be a whole number.
		w.settle(true)
		return w.parse(cell)
	default:
		return 0, ask(fmt.Errorf("weight %.40q could have decimals or thousands; say --decimal . or --decimal ,", cell),
			func(a *Answer) { a.Options.Decimal = "." }, func(a *Answer) { a.Options.Decimal = "," })
	}
}

// parseUnnamed reads a weight that the format keeps in a fixed place.
func (w *weights) parseUnnamed(cell string) (float64, error) {
	if w.role.choice == NoColumn {
		cell = ""
	}
	return w.parse(cell)
}

// parseWhole returns the weight of a basket in a cell: 0 if it is empty.
func (w *weights) parseWhole(cell string) (int, error) {
	if cell == "" {
		return 0, nil
	}
	weight, err := w.parse(cell)
	if err == nil && (weight < 1 || weight > 1e6 || weight != math.Trunc(weight)) {
		err = fmt.Errorf("weight %.40q is not a whole number from 1 to a million", cell)
	}
	return int(weight), err
}
