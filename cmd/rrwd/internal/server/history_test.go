package server_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/server"
)

func TestTheFeedKeepsACopyUpToDate(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{}).withOddGraph()
	levels := func() map[[2]string]int {
		all := make(map[[2]string]int)
		for _, m := range read[rrwd.Page[rrwd.Membership]](s, "/clusters", url.Values{"limit": {"10000"}}).Items {
			all[[2]string{m.Vertex, m.Key}] = m.Level
		}
		return all
	}
	cursor, copied := read[server.GraphStatus](s, "/status", nil).UpdateID, levels()
	for i := range 3 {
		s.write("/edges", []rrwd.Edge{{Source: "alone", Target: oddKeys[i], Weight: float64(100 * (i + 1))}})
	}
	for range 3 {
		page := read[rrwd.ChangePage](s, "/changes", url.Values{"after": {strconv.FormatInt(cursor, 10)}, "limit": {"1"}})
		require.Equal(t, cursor+1, page.Cursor, "one whole update")
		for _, change := range page.Changes {
			if copied[[2]string{change.Vertex, change.Member}] = change.New.Level; !change.New.IsMember() {
				delete(copied, [2]string{change.Vertex, change.Member})
			}
		}
		cursor = page.Cursor
	}
	assert.Equal(t, levels(), copied)
	assert.JSONEq(t, fmt.Sprintf(`{"changes":[], "cursor":%d}`, cursor), s.must(http.StatusOK, fmt.Sprint("GET /v1/changes?after=", cursor), ""))
	s.must(http.StatusGone, "GET /v1/changes?after=0", "")

	digest := read[rrwd.Digest](s, "/changes/digest", url.Values{"vertex": {"alone"}, "period": {"2d"}})
	require.NotEmpty(t, digest.Changes)
	leading := digest.Changes[0]
	trend := read[rrwd.Page[rrwd.TrendPoint]](s, "/trend", url.Values{"vertex": {leading.Vertex}, "member": {leading.Member}}).Items
	assert.Equal(t, leading.New.Level, trend[len(trend)-1].Tie.Level)
	assert.Equal(t, cursor, readAll[rrwd.LoggedUpdate](s, "/updates")[0].ID)
	s.must(http.StatusUnprocessableEntity, "GET /v1/changes/digest?period=soon", "")

	all := read[rrwd.Digest](s, "/changes/digest", url.Values{"flickers": {"true"}, "limit": {"1000"}})
	flickers := read[rrwd.Digest](s, "/changes/digest", url.Values{"only_flickers": {"true"}, "skip": {"1"}, "limit": {"2"}})
	assert.Equal(t, all.Changes[all.Lasting+1:][:2], flickers.Changes)
	assert.EqualValues(t, len(all.Rising), flickers.Risers)
	log := read[server.Updates](s, "/updates", url.Values{"skip": {"4"}})
	assert.Equal(t, 5, log.Total)
	require.Len(t, log.Items, 1)
	assert.True(t, log.Items[0].Rebuild && log.First.Equal(log.Items[0].At))
}

func TestCommunities(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{}).withOddGraph()
	assert.Contains(t, s.must(http.StatusConflict, "GET /v1/communities", ""), "rrwd communities")
	_, err := s.client.UpdateCommunities(t.Context(), rrwd.PassNow)
	require.NoError(t, err)

	members := readAll[rrwd.CommunityMember](s, "/communities")
	assert.ElementsMatch(t, collect(t, s.client.Communities(t.Context())), members)
	groups := make(map[int64][]string)
	for _, m := range members {
		groups[m.Community] = append(groups[m.Community], m.Vertex)
	}
	largest, err := s.client.LargestCommunities(t.Context(), 0)
	require.NoError(t, err)
	require.Greater(t, len(largest), 1)
	var page server.Slice[rrwd.Community]
	for i, community := range largest {
		page = read[server.Slice[rrwd.Community]](s, "/communities/sizes", url.Values{"limit": {"1"}, "after": {page.Next}})
		assert.Equal(t, largest[i:i+1], page.Items)
		assert.Equal(t, len(largest), page.Total)
		assert.Equal(t, groups[community.ID], readAll[string](s, "/community", "vertex", community.Leaders[0]))
		delete(groups, community.ID)
	}
	assert.Empty(t, groups)
	assert.Empty(t, page.Next)
}

const (
	topics          = 9
	authorsPerTopic = 3
)

// withCrowds has some authors talk about each topic, from three hours ago on.
func (s site) withCrowds() site {
	var messages []rrwd.Message
	for i := range topics * authorsPerTopic {
		text := fmt.Sprintf("river%[1]d bridge%[1]d <b>flood%[1]d</b> word%[2]d", i%topics, i)
		messages = append(messages, rrwd.Message{Author: fmt.Sprintf("<i>%d</i>", i), Text: text, At: time.Now().Add(-3 * time.Hour)})
	}
	s.write("/messages", messages)
	return s
}

// withTown has 13 crowds of 13 authors since three hours ago, and one of five that no snapshot has named.
func (s site) withTown() site {
	s.set("clock=events")
	s.set("keep_texts=true")
	s.sql(`SELECT add_message('author ' || i, format('river%1$s bridge%1$s flood%1$s', i % 13), '2024-03-09 08:10Z') FROM generate_series(1, 169) AS i;
		SELECT add_message('Neighbour ' || i, '<b>power</b> cut on Orchard Lane', '2024-03-09 11:20Z') FROM generate_series(1, 5) AS i`)
	s.must(http.StatusOK, "POST /v1/update", "")
	return s
}

func TestCrowds(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{})
	assert.JSONEq(t, `{"snapshots":[], "crowds":[], "total":0}`, s.must(http.StatusOK, "GET /v1/crowds/timeline", ""))
	s.must(http.StatusNotFound, "GET /v1/crowd?crowd=1", "")
	s.withCrowds()

	born := make(map[int64]bool)
	for _, event := range readAll[rrwd.CrowdEvent](s, "/crowds/events") {
		born[event.Crowd] = event.Event == "born"
	}
	var ids []int64
	for _, crowd := range readAll[rrwd.CrowdSummary](s, "/crowds") {
		ids = append(ids, crowd.ID)
		assert.Equal(t, crowd.Terms, read[rrwd.CrowdLife](s, "/crowd", url.Values{"crowd": {strconv.FormatInt(crowd.ID, 10)}}).Terms)
	}
	assert.Len(t, ids, topics)
	assert.Equal(t, ids, slices.Sorted(maps.Keys(born)))
	assert.Len(t, readAll[rrwd.Crowd](s, "/crowds/snapshot"), topics)

	timeline := read[rrwd.CrowdTimeline](s, "/crowds/timeline", url.Values{"limit": {"2"}, "period": {"90m"}})
	assert.Equal(t, topics, timeline.Total)
	require.Len(t, timeline.Crowds, 2)
	assert.Equal(t, []int{authorsPerTopic, authorsPerTopic}, timeline.Crowds[0].Sizes)

	s.write("/authors/remove", `["<i>0</i>"]`)
	crowds := readAll[rrwd.Crowd](s, "/crowds/snapshot", "about", "river0", "at", timeline.Last.Format(time.RFC3339))
	require.Len(t, crowds, 1)
	assert.Equal(t, []rrwd.CrowdMember{{Author: "<i>18</i>"}, {Author: "<i>9</i>"}}, crowds[0].Members)
}

func TestBrokenTextIsCleanedAndWaitingMessagesAreCounted(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{})
	s.write("/messages", `[{"author":"a", "text":"flood\ud83d"}, {"author":"b", "text":"`+"\xff"+`flood"}]`)
	page := read[server.SnapshotPage](s, "/crowds/snapshot", nil)
	require.Len(t, page.Items, 1)
	assert.Equal(t, []string{"flood"}, page.Items[0].Terms)

	s.sql("UPDATE crowd_state SET clock = clock + interval '1 hour', preview_pause = '1 minute'") // so that nothing falls due
	s.write("/messages", `[{"author":"c", "text":"flood"}]`)
	assert.Contains(t, s.must(http.StatusOK, "GET /v1/crowds/snapshot", ""), `"waiting":1`)
}
