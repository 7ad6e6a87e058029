package alert_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/rrwd/rrwd/alert"
	"github.com/rrwd/rrwd/crowd"
)

// A look is the crowds that are seen some minutes after the start.
type look struct {
	minute int
	crowds []crowd.Crowd
}

func seen(minute int, crowds ...crowd.Crowd) look { return look{minute, crowds} }

// crowdOf returns the crowd of the authors whose numbers are from one up to another.
func crowdOf(id int64, from, to int, terms string) crowd.Crowd {
	c := crowd.Crowd{ID: id, Terms: strings.Fields(terms)}
	for i := from; i < to; i++ {
		c.Members = append(c.Members, crowd.Member{Author: fmt.Sprint(i)})
	}
	return c
}

func TestCrowds(t *testing.T) {
	t.Parallel()
	const flood = "flood river"
	first, reported := seen(0, crowdOf(1, 0, 20, flood)), "0 new_crowd 20 [flood river]"
	for name, c := range map[string]struct {
		active int
		looks  []look
		want   []string
	}{
		"a small crowd":        {100, []look{seen(0, crowdOf(1, 0, 9, flood))}, nil},
		"small for its stream": {100_000, []look{first}, nil},
		"names and repeats":    {100, []look{seen(0, crowdOf(1, 0, 20, "@ana #flood flood dam"))}, []string{"0 new_crowd 20 [#flood dam]"}},
		"the same words":       {100, []look{first, seen(60, crowdOf(2, 20, 40, "#river flood mill"))}, []string{reported}},
		"one word in common":   {100, []look{first, seen(60, crowdOf(2, 20, 40, "rowing river"))}, []string{reported, "60 new_crowd 20 [rowing river]"}},
		"a split":              {100, []look{first, seen(60, crowdOf(1, 0, 10, flood), crowdOf(2, 10, 20, "bridge closed"))}, []string{reported}},
		"a merge": {
			300,
			[]look{first, seen(1, crowdOf(2, 20, 220, "bridge closed"), first.crowds[0]), seen(60, crowdOf(1, 0, 220, flood))},
			[]string{reported, "1 new_crowd 200 [bridge closed]"},
		},
		"slow growth": {
			300, []look{first, seen(60, crowdOf(1, 0, 90, flood)), seen(240, crowdOf(1, 0, 120, flood))}, []string{reported},
		},
		"fast growth waits for the pause": {
			300,
			[]look{first, seen(5, crowdOf(1, 0, 100, flood)), seen(20, crowdOf(1, 0, 105, flood))},
			[]string{reported, "20 growing_crowd 105 [flood river]"},
		},
		"a piece of what has grown": {
			300, []look{first, seen(700, crowdOf(1, 0, 90, flood)), seen(725, crowdOf(1, 0, 40, flood))}, []string{reported},
		},
		"a storm after some newcomers have left": {
			2000,
			[]look{first, seen(30, crowdOf(1, 0, 60, flood)), seen(70, crowdOf(1, 50, 1050, flood))},
			[]string{reported, "70 growing_crowd 1000 [flood river]"},
		},
		"a second wave": {
			300, []look{first, seen(800, crowdOf(1, 0, 60, flood))}, []string{reported, "800 growing_crowd 60 [flood river]"},
		},
		"a return after a day": {
			300, []look{first, seen(1500, crowdOf(2, 20, 40, flood))}, []string{reported, "1500 new_crowd 20 [flood river]"},
		},
	} {
		var memory alert.Memory
		var got []string
		for _, l := range c.looks {
			alerts, _ := memory.Crowds(crowd.Snapshot{At: start.Add(time.Duration(l.minute) * time.Minute), Active: c.active, Crowds: l.crowds}, 10)
			for _, a := range alerts {
				got = append(got, fmt.Sprint(l.minute, " ", a.Kind, " ", a.Size, " ", a.Terms))
			}
		}
		assert.Equal(t, c.want, got, name)
	}
}
