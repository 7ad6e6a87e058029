package graphfile_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

func TestLayoutsOfJSON(t *testing.T) {
	const first, second = `{"from":"a","to":"b","weight":1.5}`, "{\r\n  \"from\": \"b\",\r\n  \"to\": \"c\", \"weight\": 2\r\n}"
	for text, opts := range map[string]options{
		"[" + first + "," + second + "]":                                  {},
		"[\n" + first + "]\n[" + second + "]\n":                           {},
		`{"data":[` + first + "]}\n" + `{"data":[` + second + `],"n":2}`:  {},
		`{"a":[{}],"b":{"c":[` + first + "," + second + "]}}":             {Records: "b.c"},
		`[["from","to","weight"],["a","b",1.5],["b","c",2]]`:              {},
		`["a","b",1.5]` + "\n" + `["b","c",2]`:                            {},
		`[{"p":{"x":"a","y":"b"},"w":1.5},{"p":{"x":"b","y":"c"},"w":2}]`: {Source: "p.x", Target: "p.y"},
	} {
		got, _ := mustRead(t, graphfile.Edges, text, opts)
		assert.Equal(t, edges(edge("a", "b", 1.5), edge("b", "c", 2)), got, text)
	}
}

func TestArrayIsReadAsItComes(t *testing.T) {
	reader, err := graphfile.Edges(io.MultiReader(strings.NewReader(`{"data":[`), endless(`{"from":1,"to":2},`)), options{})
	require.NoError(t, err)
	for _, err := range reader.All() {
		require.NoError(t, err)
		if reader.Summary().Values == 200_000 {
			break
		}
	}
	assert.Equal(t, 200_000, reader.Summary().Values)
}

func TestMembersNamedByIDsAreNoLimit(t *testing.T) {
	var text strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&text, `{"from":1,"to":2,"m%d":"x","media":{"%[1]d":"x"}}`+"\n", i)
	}
	got, _ := mustRead(t, graphfile.Edges, text.String()+`{"from":1,"to":3,"weight":7}`, options{})
	assert.Equal(t, edge("1", "3", 7), got[5000])
}

// Answers are tried on the start of a file, which here ends inside a record.
func TestQuestionAboutALongFile(t *testing.T) {
	const rows = 6000
	var csv, array strings.Builder
	for i := range rows {
		note := strings.Repeat("x", 50)
		fmt.Fprintf(&csv, "%d,p%d,\"%s\n\"\n", 1000+i/3, i%7, note)
		fmt.Fprintf(&array, `,{"bon":%d,"was":"p%d","n":%q}`, 1000+i/3, i%7, note)
	}
	for _, text := range []string{csv.String(), "[" + array.String()[1:] + "]"} {
		_, _, err := readAll(graphfile.Baskets, strings.NewReader(text), options{})
		q, asks := errors.AsType[*graphfile.Question](err)
		require.True(t, asks, err)
		require.Len(t, q.Answers, 1)
		items, _ := mustRead(t, graphfile.Baskets, text, q.Answers[0].Options)
		require.Len(t, items, rows)
		assert.Equal(t, "1001 p3", items[3].Basket+" "+items[3].Item)
	}
}
