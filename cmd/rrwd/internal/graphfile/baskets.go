package graphfile

import (
	"io"

	"github.com/rrwd/rrwd"
)

// Baskets opens a file with one item a row or, with [Options.Wide], one basket a line.
func Baskets(r io.Reader, opts Options) (*Reader[rrwd.BasketItem], error) {
	in, err := open(r, opts)
	if err != nil {
		return nil, err
	}
	openForm := openLongBaskets
	if opts.Wide {
		openForm = openWideBaskets
	}
	parse, err := openForm(in, opts)
	if err != nil {
		return nil, in.locate(err)
	}
	return &Reader[rrwd.BasketItem]{in, parse}, nil
}

type basketParser = func(emit func(rrwd.BasketItem) error) error

// The order of the roles in a table of baskets.
const (
	basketValue = iota
	itemValue
	timeValue
	labelValue
)

func basketRoles(opts Options) []role {
	endings := []string{"id", "no", "number", "code", "key", "", "name", "description"}
	return []role{
		basketValue: {flag: "basket", choice: opts.Basket, names: usualNames(
			"basket order invoice transaction receipt cart bill session visit trip playlist photo post user customer member", endings...)},
		itemValue: {flag: "item", choice: opts.Item, names: usualNames(itemStems, endings...)},
		timeValue: timeRole(opts),
	}
}

func openLongBaskets(in *input, opts Options) (basketParser, error) {
	roles := basketRoles(opts)
	if opts.Label != "" {
		roles = append(roles, role{flag: "label", choice: opts.Label, optional: true})
	}
	t, err := openTable(in, roles, opts)
	if err != nil {
		return nil, err
	}
	if opts.Label == "" {
		t.addLabelColumn()
	}
	in.itemNames = itemNames{}
	times, err := newTimes(opts, t.ahead(timeValue))
	return func(emit func(rrwd.BasketItem) error) error {
		defer in.itemNames.summarize(&in.Summary, opts.Label != "")
		return t.each(func(values []string) error {
			at, err := times.parse(values[timeValue])
			if err != nil {
				return err
			}
			in.itemNames.add(values[itemValue], values[labelValue])
			return emit(rrwd.BasketItem{Basket: values[basketValue], Item: values[itemValue], At: at})
		})
	}, err
}
