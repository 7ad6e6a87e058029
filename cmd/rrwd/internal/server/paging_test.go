package server_test

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/server"
)

// assertNoneSkipped reads the first item of a list, has it removed, and expects the next page to
// hold all that is left.
func assertNoneSkipped[T any](s site, path string, query url.Values, remove func(T)) {
	s.t.Helper()
	query.Set("limit", "1")
	first := read[server.Slice[T]](s, path, query)
	remove(first.Items[0])
	query.Del("limit")
	left := read[server.Slice[T]](s, path, query).Items
	require.Len(s.t, left, first.Total-1, path)
	query.Set("after", first.Next)
	assert.Equal(s.t, left, read[server.Slice[T]](s, path, query).Items, path)
}

func TestAChangeBetweenPagesSkipsNoItem(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{}).withCrowds()
	assertNoneSkipped(s, "/crowds/snapshot", url.Values{}, func(crowd rrwd.Crowd) {
		s.write("/authors/remove", []string{crowd.Members[0].Author, crowd.Members[1].Author})
	})

	// Each vertex of a star is in the community of its hub.
	var stars []rrwd.Edge
	for i := range 12 {
		stars = append(stars, rrwd.Edge{Source: fmt.Sprint("hub", i%3), Target: fmt.Sprint("arm", i), Weight: 1})
	}
	s.write("/edges", stars)
	remove := func(keys ...string) {
		s.write("/vertices/remove", append([]string{}, keys...))
		_, err := s.client.UpdateCommunities(t.Context(), rrwd.PassNow)
		require.NoError(t, err)
	}
	remove()
	assertNoneSkipped(s, "/communities/sizes", url.Values{}, func(community rrwd.Community) { remove(community.Leaders...) })
	hub := readAll[string](s, "/search", "text", "hub")[0]
	assertNoneSkipped(s, "/community", url.Values{"vertex": {hub}}, func(key string) { remove(key) })
}
