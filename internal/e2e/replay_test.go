package e2e_test

import (
	"compress/gzip"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

var (
	dawn    = time.Date(2024, 3, 8, 0, 0, 0, 0, time.UTC)
	oneDay  = rrwd.ImportOptions{Settings: func(s *rrwd.Settings) error { return s.Set("max_age", "24h") }}
	anyTime = rrwd.DigestOptions{Since: dawn}
)

// posts reads baskets written as "a,b@90", where the number is minutes after dawn.
func posts(text string) (items []rrwd.BasketItem) {
	for post := range strings.FieldsSeq(text) {
		tags, number, _ := strings.Cut(post, "@")
		minutes, err := strconv.Atoi(number)
		check(err)
		for tag := range strings.SplitSeq(tags, ",") {
			items = append(items, rrwd.BasketItem{Basket: post, Item: tag, At: dawn.Add(time.Duration(minutes) * time.Minute)})
		}
	}
	return items
}

func (g graph) replay(items []rrwd.BasketItem, options rrwd.ImportOptions) (rrwd.ReplayReport, error) {
	return g.ReplayBaskets(background, rowsOf(items), time.Hour, options)
}

func TestReplaySkipsStepsInWhichNothingHappens(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	const log = "SELECT to_char(at AT TIME ZONE 'UTC', 'DD HH24:MI') FROM rrwd.updates ORDER BY update_id"
	items := posts("x,y@14410 a,b@10 c,d@120 a,b@59")
	report, err := g.replay(items, oneDay)
	require.NoError(t, err)
	want := []string{"08 01:00", "08 03:00", "09 01:00", "09 03:00", "18 00:10"}
	assert.Equal(t, want, column[string](g, log))
	assert.Equal(t, []int64{5, 8, 3}, []int64{report.Updates, report.Read.Rows, report.Expired})

	g.update()
	assert.Equal(t, want, column[string](g, log))
	assert.Equal(t, []string{"x", "y"}, g.vertices())
	points, err := g.Trend(background, "c", "d")
	require.NoError(t, err)
	require.Len(t, points, 4)
	for i, hours := range []int{1, 3, 27} {
		assert.WithinDuration(t, dawn.Add(time.Duration(hours)*time.Hour), points[i].At, 0)
		assert.Equal(t, i == 1, points[i].Tie.IsMember())
	}

	_, err = g.replay(posts("a,b@10"), oneDay)
	require.ErrorContains(t, err, "after the last row")
	report, err = g.replay(append(items, posts("p,q@14470")...), oneDay)
	require.NoError(t, err)
	assert.EqualValues(t, 2, report.Updates, "it goes on from the clock")
	_, err = g.replay(posts("a,b@10 c,d@70"), rrwd.ImportOptions{Replace: true})
	require.NoError(t, err)
	assert.Len(t, g.digest(anyTime).Changes, 1)
	g.verify()
}

func TestReplacingReplayTurnsTheClockBackUnlessThereAreMessages(t *testing.T) {
	t.Parallel()
	g, replace := newGraph(t), rrwd.ImportOptions{Replace: true}
	_, err := g.replay(posts("x,y@600"), replace)
	require.NoError(t, err)
	_, err = g.replay(posts("a,b@10 c,d@70"), replace)
	require.NoError(t, err)
	assert.Equal(t, []string{"01:10", "01:00"},
		column[string](g, "SELECT to_char(at AT TIME ZONE 'UTC', 'HH24:MI') FROM rrwd.updates ORDER BY update_id DESC LIMIT 2"))

	noon := dawn.Add(12 * time.Hour)
	require.NoError(t, g.AddMessages(background, slices.Values([]rrwd.Message{{Author: "ann", Text: "lunch", At: noon}})))
	g.update()
	_, err = g.replay(posts("a,b@10 c,d@70"), replace)
	require.ErrorContains(t, err, "has messages, so its clock cannot go back")
	assert.WithinDuration(t, noon, *g.status().NewestEvent, 0)
	_, err = g.replay(posts("a,b@730"), replace)
	require.NoError(t, err)
}

func TestReplayRefusesABadFileWhole(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	for _, bad := range []rrwd.BasketItem{{Basket: "1", Item: "untimed"}, {Basket: "1", At: dawn}, {Basket: "1", Item: "a", At: time.Now().AddDate(1, 0, 0)}} {
		_, err := g.replay(append(posts("a,b@10 c,d@70 e,f@130"), bad), oneDay)
		require.ErrorIs(t, err, rrwd.ErrInvalid)
	}
	assert.Zero(t, g.status().UpdateID)
	assert.Equal(t, defaults, g.status().Settings)
}

func TestShuffledReplayLargerThanMemoryEqualsAnImport(t *testing.T) {
	t.Parallel()
	random, padding := rand.New(rand.NewPCG(1, 1)), strings.Repeat("x", 1000)
	var items []rrwd.BasketItem
	for range 4000 {
		basket := random.IntN(1800)
		items = append(items, rrwd.BasketItem{
			Basket: padding + strconv.Itoa(basket), Item: strconv.Itoa(random.IntN(60)), At: dawn.Add(time.Duration(basket) * time.Minute),
		})
	}
	g, plain := newGraph(t).with(rrwd.Options{Memory: rrwd.MinMemory}), newGraph(t)
	_, err := g.ReplayBaskets(background, rowsOf(items), 6*time.Hour, oneDay)
	require.NoError(t, err)
	_, err = plain.ImportBaskets(background, rowsOf(items), oneDay)
	require.NoError(t, err)
	assert.Equal(t, plain.edges(), g.edges())
	assert.Equal(t, plain.clusters(), g.clusters())

	// A digest is the net of the feed, and a short one is the start of a long one.
	all := g.digest(rrwd.DigestOptions{Since: dawn, Flickers: true, Limit: math.MaxInt})
	var pairs []string
	for _, c := range all.Changes {
		pairs = append(pairs, min(c.Vertex, c.Member)+" "+max(c.Vertex, c.Member)+" "+strconv.Itoa(c.Old.Level)+" "+strconv.Itoa(c.New.Level))
	}
	slices.Sort(pairs)
	assert.Equal(t, column[string](g, `SELECT concat_ws(' ', vertex, member, (array_agg(coalesce(old_level, 0) ORDER BY update_id))[1],
		(array_agg(coalesce(new_level, 0) ORDER BY update_id DESC))[1]) COLLATE "C"
		FROM rrwd.cluster_changes WHERE vertex < member COLLATE "C" GROUP BY vertex, member ORDER BY 1`), pairs)
	assert.Len(t, pairs, int(all.Lasting+all.Flickers))
	assert.Equal(t, all.Changes[:rrwd.DefaultDigestLimit], g.digest(anyTime).Changes)
}

func TestSurgeWithoutEdgesIsRising(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	text := "first@0 quiet@70 fresh@130"
	for i := range 20 {
		text += " steady@" + strconv.Itoa(60+i) + " steady@" + strconv.Itoa(120+i) + " quiet@" + strconv.Itoa(120+i)
	}
	_, err := g.replay(posts(text), oneDay)
	require.NoError(t, err)
	assert.Equal(t, []rrwd.RisingVertex{{Key: "quiet", Gains: 20, Expected: 41.0 / 21}, {Key: "fresh", New: true, Gains: 1}},
		g.digest(rrwd.DigestOptions{Since: dawn.Add(2 * time.Hour)}).Rising)
}

func TestWatertownJoinsBoston(t *testing.T) {
	t.Parallel()
	file, err := os.Open("../../../shared/data/baskets/boston-hashtags/baskets.csv.gz")
	if err != nil {
		t.Skip("the data is absent")
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	require.NoError(t, err)
	var items []rrwd.BasketItem
	for _, row := range csvRows(t, unpacked) {
		at, err := time.Parse(time.RFC3339, row[2])
		require.NoError(t, err)
		items = append(items, rrwd.BasketItem{Basket: row[0], Item: row[1], At: at})
	}
	g := newGraph(t)
	_, err = g.ReplayBaskets(background, rowsOf(items), time.Hour, oneDay)
	require.NoError(t, err)
	since := time.Date(2013, 4, 19, 0, 0, 0, 0, time.UTC)
	digest := g.digest(rrwd.DigestOptions{Since: since, Until: since.AddDate(0, 0, 1), Limit: 5})
	assert.True(t, slices.ContainsFunc(digest.Changes, func(c rrwd.NetChange) bool {
		return c.Vertex == "boston" && c.Member == "watertown" && !c.Old.IsMember()
	}), digest.Changes)
	assert.Equal(t, "watertown", digest.Rising[0].Key)
}
