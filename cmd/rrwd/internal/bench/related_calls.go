package bench

import (
	"cmp"
	"slices"
	"strconv"
)

const (
	searchRounds = 3
	retimedKeys  = 20
	retimeRounds = 9
)

func (s *subject) related(key string) error {
	return s.query("SELECT * FROM "+s.schema+".related($1::text)", key)
}

// worstRelated looks for the slowest vertex among some keys and as many of the most popular items.
// A call can be slow by chance, so the slowest few are timed again.
func (s *subject) worstRelated(keys []string, yardstick float64) error {
	type timed struct {
		key   string
		times samples
	}
	var calls []timed
	for item, key := range keys {
		calls = append(calls, timed{key: key}, timed{key: strconv.Itoa(item)})
	}
	for _, rounds := range []int{searchRounds, retimeRounds} {
		for range rounds {
			for i := range calls {
				if err := calls[i].times.time(func() error { return s.related(calls[i].key) }); err != nil {
					return err
				}
			}
		}
		slices.SortFunc(calls, func(a, b timed) int { return cmp.Compare(b.times.quantile(0.5), a.times.quantile(0.5)) })
		calls = calls[:min(len(calls), retimedKeys)]
	}
	s.record("related in SQL, worst vertex", Row{Value: calls[0].times.quantile(0.5), Unit: "s"}, yardstick, "P")
	return nil
}
