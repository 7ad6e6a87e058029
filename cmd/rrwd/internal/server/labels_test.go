package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/server"
)

func TestAnswersBringTheLabelsOfTheirKeys(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{})
	s.write("/baskets", `[{"id":"1","items":["1","2"]}]`)
	const labels = `[{"vertex":"1","label":"Red tent"}, {"vertex":"2","label":"Stove"}, {"vertex":"3","label":"Blue tent"}]`
	assert.JSONEq(t, `{"set":3}`, s.must(http.StatusOK, "POST /v1/labels", labels))
	s.must(http.StatusUnprocessableEntity, "POST /v1/labels", `[{"vertex":"1","label":"Other"}, {"vertex":"","label":"Mat"}]`)
	s.must(http.StatusUnprocessableEntity, "POST /v1/labels", `[{"vertex":"1"}]`)

	s = s.with(server.Config{ReadOnly: true})
	s.must(http.StatusForbidden, "POST /v1/labels", labels)
	const both = `"labels":{"1":"Red tent","2":"Stove"}}`
	for _, path := range []string{
		"related?vertex=1", "recommend?vertex=1", "cluster?vertex=1", "explain?vertex=1&member=2", "edges", "vertices", "labels?vertex=1&vertex=2&vertex=9",
	} {
		assert.Contains(t, s.must(http.StatusOK, "GET /v1/"+path, ""), both, path)
	}
	assert.Contains(t, s.must(http.StatusOK, "POST /v1/recommend", `{"vertices":["1"]}`), both)
	assert.JSONEq(t, `{"items":["1"],"total":2,"labels":{"1":"Red tent"}}`, s.must(http.StatusOK, "GET /v1/search?words=TEN&limit=1", ""))
	s.must(http.StatusUnprocessableEntity, "GET /v1/search", "")
}
