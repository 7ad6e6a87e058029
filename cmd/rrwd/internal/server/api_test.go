package server_test

import (
	"io"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/server"
)

func collect[T any](t *testing.T, rows iter.Seq2[T, error]) (all []T) {
	for row, err := range rows {
		require.NoError(t, err)
		all = append(all, row)
	}
	require.NotEmpty(t, all)
	return all
}

func TestPagesHoldEachRowOnce(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t, server.Config{}).withOddGraph(), t.Context()
	assert.Equal(t, slices.Sorted(s.keys()), readAll[string](s, "/vertices"))
	assert.ElementsMatch(t, collect(t, s.client.Edges(ctx)), readAll[rrwd.Edge](s, "/edges"))
	assert.ElementsMatch(t, collect(t, s.client.Walks(ctx)), readAll[rrwd.Walk](s, "/walks"))
	assert.ElementsMatch(t, collect(t, s.client.Clusters(ctx)), readAll[rrwd.Membership](s, "/clusters"))
	assert.Empty(t, readAll[rrwd.Edge](s, "/edges", "vertex", "alone"))
}

func (s site) keys() iter.Seq[string] {
	return slices.Values(collect(s.t, s.client.Vertices(s.t.Context())))
}

func TestReadsAgreeWithTheClientForAnyKey(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t, server.Config{}).withOddGraph(), t.Context()
	for i, key := range oddKeys {
		other := oddKeys[(i+1)%len(oddKeys)]
		members, err := s.client.SameCluster(ctx, key, 0)
		require.NoError(t, err)
		assert.Equal(t, members, readAll[rrwd.Member](s, "/cluster", "vertex", key, "min_level", "0"))
		related, err := s.client.Related(ctx, key, 7)
		require.NoError(t, err)
		assert.Equal(t, related, readAll[rrwd.Suggestion](s, "/related", "vertex", key))
		related, err = s.client.RelatedToAll(ctx, []string{key, other}, 7)
		require.NoError(t, err)
		assert.Equal(t, related, readAll[rrwd.Suggestion](s, "/related", "vertex", key, "vertex", other))
		explanation, err := s.client.Explain(ctx, key, other, 10)
		require.NoError(t, err)
		assert.Equal(t, explanation, read[rrwd.Explanation](s, "/explain", url.Values{"vertex": {key}, "member": {other}}))

		assert.Len(t, readAll[rrwd.Edge](s, "/edges", "vertex", key), len(oddKeys)-1)
		assert.Equal(t, key, readAll[string](s, "/search", "text", key)[0])
	}
	assert.Equal(t, []string{"High street"}, readAll[string](s, "/search", "text", "STREET"))
}

func TestSteps(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{})
	s.write("/edges", `[{"source":"a","target":"b","weight":1}, {"source":"b","target":"c","weight":2}]`)
	assert.Equal(t, []rrwd.StepCount{{From: "a", To: "b", Walks: 10}},
		read[rrwd.Page[rrwd.StepCount]](s, "/steps", url.Values{"vertex": {"a", "b"}}).Items[:1])
	assert.Empty(t, read[rrwd.Page[rrwd.StepCount]](s, "/steps", url.Values{"vertex": {"a", "c"}}).Items)
}

func TestWritesOfEdges(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{})
	s.write("/edges", `[{"source":"a","target":"b","weight":1}, {"source":"a","target":"c","weight":1}, {"source":"a","target":"d","weight":1}]`)
	s.write("/edges/increment", `[{"source":"a","target":"b","amount":4}, {"source":"b","target":"a","amount":-2}]`)
	s.write("/edges/remove", `[{"source":"c","target":"a"}]`)
	s.write("/vertices/remove", `["d"]`)
	assert.Equal(t, []rrwd.Edge{{Source: "a", Target: "b", Weight: 3}}, readAll[rrwd.Edge](s, "/edges", "vertex", "a"))
	assert.Equal(t, []string{"a", "b", "c"}, readAll[string](s, "/vertices"))
	assert.Contains(t, s.must(http.StatusUnprocessableEntity, "POST /v1/baskets", `[{"id":"1","items":["a"]}]`), "fed by edges")

	metrics := s.must(http.StatusOK, "GET /metrics", "")
	for _, line := range []string{
		"rrwd_changes_applied_total 7", "rrwd_update_duration_seconds_count 4", "rrwd_queue_length 0", "rrwd_vertices 3",
		`rrwd_http_requests_total{code="422",route="POST /v1/baskets"} 1`,
	} {
		assert.Contains(t, metrics, line+"\n")
	}
}

func TestWritesOfBaskets(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{})
	s.write("/baskets", `[{"id":"1","items":["a","b"]}, {"id":"2","items":["a","b"],"weight":5,"at":"2020-01-02T03:04:05Z"}]`)
	s.write("/baskets/remove", `["1"]`)
	assert.Equal(t, []rrwd.Edge{{Source: "a", Target: "b", Weight: 5}}, readAll[rrwd.Edge](s, "/edges", "vertex", "a"))
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{})
	for _, c := range []struct {
		status              int
		request, body, says string
	}{
		{404, "GET /v1/cluster?vertex=zzz", "", "unknown vertex"},
		{404, "GET /v1/edges?vertex=zzz", "", "unknown vertex"},
		{404, "GET /v1/nothing", "", "openapi.json"},
		{405, "DELETE /v1/edges", "", "openapi.json"},
		{422, "GET /v1/cluster", "", "query.vertex"},
		{422, "GET /v1/cluster?vertex=a&min_level=11", "", "query.min_level"},
		{422, "GET /v1/cluster?vertex=a&level=1", "", "query.level"},
		{422, "GET /v1/cluster?vertex=%00", "", "NUL"},
		{422, "GET /v1/edges?after=AAAA", "", "earlier page"},
		{422, "GET /v1/edges?limit=10001", "", "query.limit"},
		{422, "POST /v1/edges", `[{"source":"a","target":"b","weight":1}, {"source":"a","target":"b","weight":-1}]`, "row 2"},
		{422, "POST /v1/edges", `[{"source":"a","target":"b"}]`, "weight"},
		{422, "POST /v1/vertices", `[9007199254740993]`, "expected string"},
		{422, "POST /v1/vertices", `["a", ""]`, "row 2"},
		{422, "POST /v1/vertices", `{}`, "expected array"},
		{422, "POST /v1/vertices", "[" + strings.Repeat("1,", 10_000) + "1]", "body[9]"},
		{422, "POST /v1/vertices", "[\"\xff\"]", "UTF-8"},
		{422, "POST /v1/vertices", `["\ud800"]`, "surrogate"},
		{422, "POST /v1/messages", "[{\"text\":\"\", \"author\":\"\xff\"}]", "UTF-8"},
		{422, "POST /v1/messages", `[{"author":"a", "text":"", "id":"\ud800"}]`, "surrogate"},
		{400, "POST /v1/vertices", strings.Repeat("[", 20_000), "depth"},
		{413, "POST /v1/vertices", strings.Repeat(" ", server.MaxBodyBytes+1), "8 MiB"},
	} {
		answer := s.must(c.status, c.request, c.body)
		assert.Contains(t, answer, c.says)
		assert.Less(t, len(answer), 1000, c.request)
	}
	status, _ := s.send("POST /v1/vertices", io.MultiReader(strings.NewReader(strings.Repeat(" ", server.MaxBodyBytes+1))))
	assert.Equal(t, http.StatusRequestEntityTooLarge, status, "a body of unknown length")
	assert.Zero(t, read[server.GraphStatus](s, "/status", nil).Queued)
}

func TestSlowRequestsAreStopped(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{Timeout: 100 * time.Millisecond})
	s.sql("BEGIN; LOCK vertex_keys")
	assert.Contains(t, s.must(http.StatusGatewayTimeout, "GET /v1/vertices", ""), "100ms")
	s.must(http.StatusServiceUnavailable, "GET /readyz", "")
	s.must(http.StatusOK, "GET /healthz", "")

	stalled, writer := io.Pipe()
	defer writer.Close()
	status, _ := s.send("POST /v1/vertices", io.MultiReader(strings.NewReader("["), stalled))
	assert.Equal(t, http.StatusRequestTimeout, status)
}

func TestRecommendOnlyReads(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{})
	s.write("/baskets", `[{"id":"1","items":["a","b"]}, {"id":"2","items":["c","d"]}]`)
	s = s.with(server.Config{ReadOnly: true})
	const want = `{"items":[{"member":"d","score":1,"because":"c","together":1},{"member":"new","score":0.5,"together":0}]}`
	assert.JSONEq(t, want, s.must(http.StatusOK, "GET /v1/recommend?vertex=a&vertex=c&vertex=z&among=b&among=d&among=new&excluding=b", ""))
	assert.JSONEq(t, want, s.must(http.StatusOK, "POST /v1/recommend", `{"vertices":["a","c"],"weights":[1,2],"among":["d","new"]}`))
	assert.JSONEq(t, `{"items":[]}`, s.must(http.StatusOK, "POST /v1/recommend", `{"vertices":["a"],"among":[]}`))
	assert.JSONEq(t, `{"items":[]}`, s.must(http.StatusOK, "GET /v1/recommend?vertex=a&among=", ""))
	assert.Equal(t, "d", read[rrwd.Page[rrwd.Recommendation]](s, "/recommend", url.Values{"vertex": {"a", "c"}, "weight": {"1", "2"}}).Items[0].Key)
	s.must(http.StatusUnprocessableEntity, "POST /v1/recommend", `{"vertices":["a"],"weights":[1,2]}`)
	s.must(http.StatusForbidden, "POST /v1/baskets", `[]`)
}

func TestOpenAPI(t *testing.T) {
	t.Parallel()
	document := newSite(t, server.Config{Token: writeToken}).must(http.StatusOK, "GET /openapi.json", "")
	for _, text := range []string{`"/v1/edges/increment"`, `"application/problem+json"`, `"scheme":"bearer"`} {
		assert.Contains(t, document, text)
	}
}
