package main

import (
	"fmt"
	"hash/maphash"
	"iter"
	"strings"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

// A preview is what a dry run finds.
type preview struct {
	File     graphfile.Summary `json:"file"`
	First    []graphfile.Value `json:"first"`
	Distinct map[string]int    `json:"distinct"` // keys, by what they name, up to maxCounted
}

const (
	previewValues = 5
	maxCounted    = 2_000_000
)

// previewValuesOf reads a whole file, so that any fault in it shows.
func previewValuesOf[T graphfile.Value](values iter.Seq2[T, error]) (preview, error) {
	p := preview{First: []graphfile.Value{}, Distinct: map[string]int{}}
	seed, seen := maphash.MakeSeed(), map[uint64]struct{}{}
	note := func(thing, key string) {
		if before := len(seen); p.Distinct[thing] < maxCounted {
			seen[maphash.Comparable(seed, [2]string{thing, key})] = struct{}{}
			p.Distinct[thing] += len(seen) - before
		}
	}
	for value, err := range values {
		if err != nil {
			return p, err
		}
		if len(p.First) < previewValues {
			p.First = append(p.First, value)
		}
		switch v := any(value).(type) {
		case rrwd.Edge:
			note("vertex", v.Source)
			note("vertex", v.Target)
			if v.Source != v.Target && v.Weight > 0 {
				note("pair", min(v.Source, v.Target)+"\x00"+max(v.Source, v.Target))
			}
		case rrwd.BasketItem:
			note("basket", v.Basket)
			note("item", v.Item)
		case rrwd.Message:
			note("author", v.Author)
		case rrwd.Label:
			note("key", v.Vertex)
		}
	}
	return p, nil
}

func (i *importer) printPreview(file source) (err error) {
	p, err := file.preview()
	if err != nil {
		return err
	}
	p.File = file.summary()
	lines := []string{fmt.Sprintf("The file is %s, read as %s.", strings.TrimSpace(fmt.Sprint(p.File.Direction, " ", p.File.Format)), i.kind)}
	for _, c := range p.File.Columns {
		var place []string
		if c.Number > 0 {
			place = append(place, fmt.Sprint("column ", c.Number))
		}
		if c.Name != "" {
			place = append(place, fmt.Sprintf("%q", c.Name))
		}
		lines = append(lines, fmt.Sprintf("  %-8s  %s", c.Role, strings.Join(place, ", ")))
	}
	if len(p.File.Unused) > 0 {
		lines = append(lines, "  not read  "+describeCells(p.File.Unused))
	}
	if len(p.First) > 0 {
		lines = append(lines, "It begins:")
	}
	for _, value := range p.First {
		lines = append(lines, "  "+graphfile.Describe(value))
	}
	totals := []string{count(p.File.Values, "record")}
	for _, thing := range []string{"vertex", "pair", "basket", "item", "author", "key"} {
		if n := p.Distinct[thing]; n == maxCounted {
			totals = append(totals, "at least "+count(n, thing))
		} else if n > 0 {
			totals = append(totals, count(n, thing))
		}
	}
	lines = append(lines, fmt.Sprintf("Read %s: %s.", count(p.File.Rows, "row"), strings.Join(totals, ", ")))
	return i.summarize(p, append(append(lines, i.describeReadingWarnings(p.File)...), "Nothing was loaded.")...)
}
