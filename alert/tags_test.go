package alert_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/rrwd/rrwd/alert"
)

var start = time.Date(2024, 3, 9, 0, 0, 0, 0, time.UTC)

func atHour(hour int) time.Time { return start.Add(time.Duration(hour) * time.Hour) }

// chatter returns three days of posts, busier by day, whose two tags are drawn with fixed odds.
func chatter() (posts []alert.Post) {
	random := rand.New(rand.NewPCG(1, 1))
	tags := rand.NewZipf(random, 1.2, 4, 300)
	for hour := range 72 {
		for range 20 + 80*(hour%24/12) {
			pair := slices.Compact([]string{fmt.Sprint("t", tags.Uint64()), fmt.Sprint("t", tags.Uint64())})
			posts = append(posts, alert.Post{At: atHour(hour), Example: alert.Example{Author: random.Int64()}, Tags: pair})
		}
	}
	return posts
}

// burst returns 40 posts by some number of authors.
func burst(hour, authors int, tags string) (posts []alert.Post) {
	for i := range 40 {
		posts = append(posts, alert.Post{At: atHour(hour), Example: alert.Example{Author: alert.AuthorOf(fmt.Sprint(tags, i%authors))}, Tags: strings.Fields(tags)})
	}
	return posts
}

func TestRisingTags(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		added []alert.Post
		want  []string
	}{
		"a busy afternoon is no news":    {},
		"a tag is reported once":         {slices.Concat(burst(40, 40, "flood"), burst(41, 40, "flood")), []string{"40 rising_tag [flood]"}},
		"and again after a day":          {slices.Concat(burst(30, 40, "flood"), burst(70, 40, "flood")), []string{"30 rising_tag [flood]", "70 rising_tag [flood]"}},
		"two authors cannot raise a tag": {burst(40, 2, "spam"), nil},
		"familiar tags can form a tie":   {burst(40, 40, "t7 t8"), []string{"40 new_tie [t7 t8]"}},
		"a list of tags is one alert":    {burst(40, 40, "blog free seo web"), []string{"40 new_tie [blog free]"}},
		"three an hour, the rest later": {
			slices.Concat(burst(40, 40, "a"), burst(40, 39, "b"), burst(40, 38, "c"), burst(40, 37, "d")),
			[]string{"40 rising_tag [a]", "40 rising_tag [b]", "40 rising_tag [c]", "41 rising_tag [d]"},
		},
	} {
		posts := append(chatter(), c.added...)
		slices.SortStableFunc(posts, func(a, b alert.Post) int { return a.At.Compare(b.At) })
		var memory alert.Memory
		var got []string
		for hour := range 72 {
			for _, a := range memory.RisingTags(posts, atHour(hour), 10) {
				got = append(got, fmt.Sprint(hour, " ", a.Kind, " ", a.Terms))
			}
		}
		assert.Equal(t, c.want, got, name)
	}
}
