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

func crowdOf(id int64, size int, terms string) crowd.Crowd {
	return crowd.Crowd{ID: id, Terms: strings.Fields(terms), Members: make([]crowd.Member, size)}
}

func TestCrowds(t *testing.T) {
	t.Parallel()
	const flood = "flood river bridge"
	first, reported := seen(0, crowdOf(1, 20, flood)), "0 new_crowd 20 [flood river bridge]"
	for name, c := range map[string]struct {
		active int
		looks  []look
		want   []string
	}{
		"a small crowd":         {100, []look{seen(0, crowdOf(1, 9, flood))}, nil},
		"small for its stream":  {100_000, []look{first}, nil},
		"names and repeats":     {100, []look{seen(0, crowdOf(1, 20, "@ana #flood flood dam"))}, []string{"0 new_crowd 20 [#flood dam]"}},
		"a new id":              {100, []look{first, seen(60, crowdOf(2, 20, "#river flood mill"))}, []string{reported}},
		"a piece that split":    {100, []look{first, seen(60, crowdOf(1, 30, flood), crowdOf(2, 20, "bridge river closed"))}, []string{reported}},
		"one word in common":    {100, []look{first, seen(60, crowdOf(2, 20, "rowing river"))}, []string{reported, "60 new_crowd 20 [rowing river]"}},
		"slow growth":           {100, []look{first, seen(60, crowdOf(1, 70, flood)), seen(120, crowdOf(1, 90, flood))}, []string{reported}},
		"fast growth, but soon": {100, []look{first, seen(5, crowdOf(1, 90, flood)), seen(20, crowdOf(1, 95, flood))}, []string{reported, "20 growing_crowd 95 [flood river bridge]"}},
		"a return":              {100, []look{seen(0, crowdOf(1, 90, flood)), seen(300), seen(360, crowdOf(2, 80, flood))}, []string{"0 new_crowd 90 [flood river bridge]", "360 growing_crowd 80 [flood river bridge]"}},
		"a return after a day":  {100, []look{first, seen(1500, crowdOf(2, 20, flood))}, []string{reported, "1500 new_crowd 20 [flood river bridge]"}},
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
