package graphfile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

func TestMessages(t *testing.T) {
	at := time.Date(2024, 3, 9, 8, 5, 0, 0, time.UTC)
	plain, numbered := rrwd.Message{Author: "ana", Text: "#flood, at last", At: at}, rrwd.Message{Author: "ana", Text: "#flood, at last", At: at, ID: "9007199254740993"}
	for text, want := range map[string]rrwd.Message{
		`{"user": "ana", "time": "2024-03-09T08:05:00Z", "text": "#flood, at last"}`:                           plain,
		`{"id": 9007199254740993, "body": "#flood, at last", "author": "ana", "created_at": 1709971500}`:       numbered,
		"Text;Message ID;User Name;Sent at\n#flood, at last;9007199254740993;ana;2024-03-09 08:05\n":           numbered,
		"ana,2024-03-09 08:05,\"#flood, at last\"\n":                                                           plain,
		"ana\t2024-03-09 08:05\t#flood, at last\n":                                                             plain,
		"ana\t2024-03-09 08:05\t\"Hello\" she said\n":                                                          {Author: "ana", Text: `"Hello" she said`, At: at},
		"ana\t2024-03-09 08:05\t\"\"\"Hello\"\" she said\"\n":                                                  {Author: "ana", Text: `"Hello" she said`, At: at},
		"author,time,text\nana,2024-03-09 08:05,\"two\nlines\"\n":                                              {Author: "ana", Text: "two\nlines", At: at},
		`{"user": "ana", "time": "2024-03-09T08:05:00Z", "text": null}`:                                        {Author: "ana", At: at},
		`{"user": "ana", "time": "2024-03-09T08:05:00Z", "text": "half a pair \ud83d, a bad byte ` + "\xff\"}": {Author: "ana", Text: "half a pair \ufffd, a bad byte \ufffd", At: at},
	} {
		messages, _ := mustRead(t, graphfile.Messages, text, graphfile.Options{})
		assert.Equal(t, []rrwd.Message{want}, messages, text)
	}
}

func TestMessagesWithoutTimesAreAChoice(t *testing.T) {
	const text = "author,text\nana,flood\n"
	_, _, err := readAll(graphfile.Messages, strings.NewReader(text), graphfile.Options{})
	require.ErrorContains(t, err, "--time")
	messages, _ := mustRead(t, graphfile.Messages, text, graphfile.Options{Time: graphfile.NoColumn})
	assert.Equal(t, []rrwd.Message{{Author: "ana", Text: "flood"}}, messages)
}

func TestMessageRefusals(t *testing.T) {
	assertRefusals(t, graphfile.Messages, []refusal{
		{"ana,45376,hello", options{Time: graphfile.NoColumn}, `--author and --text`},
		{"author\ttime\ttext\nana\t2024-03-09\t\"Hello\n", options{}, `^line 2: .*never closed.*--no-quotes`},
	})
}

func TestQuotesAsText(t *testing.T) {
	messages, _ := mustRead(t, graphfile.Messages, "ana\t\"Hello\nbob\tbye\"\n", options{Time: graphfile.NoColumn, NoQuotes: true})
	assert.Equal(t, []rrwd.Message{{Author: "ana", Text: `"Hello`}, {Author: "bob", Text: `bye"`}}, messages)
}

func TestTextsThatAreNotUTF8AreCounted(t *testing.T) {
	_, summary := mustRead(t, graphfile.Messages, "ana,caf\xe9\nbob,café\n", options{Time: graphfile.NoColumn})
	assert.Equal(t, 1, summary.NotUTF8)
}

func TestEmptyFileOfMessages(t *testing.T) {
	messages, _ := mustRead(t, graphfile.Messages, "", graphfile.Options{})
	assert.Empty(t, messages)
}

func TestLabels(t *testing.T) {
	labels, err := graphfile.AuthorClasses(strings.NewReader("id,label\nana,sport\n007,news\n"))
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"ana": "sport", "007": "news"}, labels)
	_, err = graphfile.AuthorClasses(strings.NewReader("id,label\nana,sport\nana,news\n"))
	require.ErrorContains(t, err, "two labels")
}
