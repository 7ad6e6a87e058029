package graphfile

import (
	"errors"
	"fmt"
	"iter"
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
		flag: "weight", choice: opts.Weight, optional: true, guess: guessWeight,
		names: usualNames("weight edgeweight similarity sim score strength value count frequency freq w wt support", "", "s"),
	}
}

// guessWeight takes the third column, unless it is as likely a time.
func guessWeight(rows []sampleRow) (int, error) {
	const third = 2
	if cells := column(rows, third); all(cells, isTime) {
		return -1, fmt.Errorf("column 3 holds values such as %.40q, which look like times; say --weight 3 or --weight %s", cells[0], NoColumn)
	}
	return third, nil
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
		return 0, fmt.Errorf("weight %.40q is not a number; choose another column with --weight, or say --weight %s", cell, NoColumn)
	case w.in.Delimiter != ";" && !strings.Contains(cell, ","):
		// Semicolons are what programs write where 1.234 can be a whole number.
		w.settle(true)
		return w.parse(cell)
	default:
		return 0, fmt.Errorf("weight %.40q could have decimals or thousands; say --decimal . or --decimal ,", cell)
	}
}

// parseUnnamed reads a weight that the format keeps in a fixed place.
func (w *weights) parseUnnamed(cell string) (float64, error) {
	if w.role.choice == NoColumn {
		cell = ""
	}
	return w.parse(cell)
}
