package server_test

import (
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

func ask[T any](s site, path, query string) T {
	s.t.Helper()
	values, err := url.ParseQuery(query)
	require.NoError(s.t, err)
	return read[T](s, path, values)
}

func TestCardsAgreeWithWholeSnapshots(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{}).withTown()
	earlier := ask[rrwd.CrowdMoment](s, "/crowds/moment", "").Earlier.UTC().Format(time.RFC3339)
	for _, at := range []string{"", "at=" + earlier + "&"} {
		whole := ask[server.SnapshotPage](s, "/crowds/snapshot", at+"sort=growth")
		var cards []rrwd.CrowdCard
		for skip := 0; skip < 20; skip += 5 {
			page := ask[rrwd.List[rrwd.CrowdCard]](s, "/crowds/cards", at+"sort=growth&limit=5&skip="+strconv.Itoa(skip))
			assert.Equal(t, whole.Total, page.Total, "even past the end")
			cards = append(cards, page.Items...)
		}
		require.Len(t, cards, whole.Total)
		for i, card := range cards {
			assert.Equal(t, whole.Items[i].Growth, card.Growth)
			crowd := whole.Items[slices.IndexFunc(whole.Items, func(c rrwd.Crowd) bool { return c.ID == card.ID })]
			var authors []string
			for _, member := range crowd.Members {
				authors = append(authors, member.Author)
			}
			assert.Equal(t, []any{len(authors), authors[:5], crowd.Terms, crowd.Texts, crowd.Messages}, []any{card.Size, card.Authors, card.Terms, card.Texts, card.Messages})
			assert.Equal(t, server.Authors{Authors: authors[1:], Total: len(authors)}, ask[server.Authors](s, "/crowd/authors", at+"skip=1&limit=20&author="+authors[2]))
		}
	}
	assert.Zero(t, ask[rrwd.List[rrwd.CrowdCard]](s, "/crowds/cards", "sort=newest").Items[0].ID)
	assert.Equal(t, 13, ask[rrwd.List[rrwd.CrowdCard]](s, "/crowds/cards", "sort=size").Items[0].Size)
	for _, bad := range []string{"/crowd/authors", "/crowd/authors?ever=true&author=a", "/crowds/search", "/crowds/cards?skip=-1", "/authors/search?text=%00"} {
		s.must(http.StatusUnprocessableEntity, "GET /v1"+bad, "")
	}
}

func TestCrowdsAreFoundAfterTheyHaveMovedOn(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{})
	s.set("clock=events")
	s.sql(`SELECT add_message(author, body, ('2024-03-09 ' || at || 'Z')::timestamptz) FROM (VALUES
		('Ana', '#flood_watch river bridge', '08:10'), ('ben', '#flood_watch river bridge', '08:20'), ('cleo', '#flood_watch river bridge', '08:30'),
		('dev', 'derby striker goal', '08:40'), ('eli', 'derby striker goal', '08:50'), ('ivo', 'lost umbrella', '11:30')) AS m (author, body, at);
		SELECT add_message('ivo', 'found umbrella', '2024-03-11 12:00Z')`)
	s.must(http.StatusOK, "POST /v1/update", "")
	search := func(query string) []rrwd.CrowdMatch {
		return ask[rrwd.List[rrwd.CrowdMatch]](s, "/crowds/search", query).Items
	}
	require.Empty(t, ask[rrwd.List[rrwd.CrowdCard]](s, "/crowds/cards", "").Items)

	found := search("words=FLOOD_W+riv")
	require.Len(t, found, 1)
	id := "crowd=" + strconv.FormatInt(found[0].ID, 10)
	life := ask[rrwd.CrowdLife](s, "/crowd", id+"&outline=true")
	assert.True(t, found[0].First.Equal(life.FirstSeen) && found[0].Last.Equal(life.LastSeen))
	assert.Equal(t, rrwd.CrowdStage{At: life.Stages[0].At, Terms: found[0].Terms, Size: 3}, life.Stages[0])
	assert.Equal(t, found, search("author=Ana"))
	for _, words := range []string{"river+derby", "iver", "ri_er", "%25"} {
		assert.Empty(t, search("words="+words), words)
	}
	assert.Equal(t, []string{"Ana"}, ask[server.Authors](s, "/authors/search", "text=an").Authors)
	assert.Equal(t, []string{"Ana", "ben", "cleo"}, ask[server.Authors](s, "/crowd/authors", id+"&ever=true").Authors)

	moment := ask[rrwd.CrowdMoment](s, "/crowds/moment", "at=2024-03-09T10:30:00Z")
	assert.Equal(t, []int{9, 10, 11}, []int{moment.Earlier.UTC().Hour(), moment.At.UTC().Hour(), moment.Later.UTC().Hour()})

	s.write("/authors/remove", `["Ana"]`)
	assert.Empty(t, search("author=Ana"))
	assert.Empty(t, ask[server.Authors](s, "/authors/search", "text=an").Authors)
}
