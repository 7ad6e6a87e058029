package graphfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

func TestPostsAreReadWhole(t *testing.T) {
	const plainRows = 150 // more than choose the columns
	for members, want := range map[string]string{
		`"text":"the riv…","extended_tweet":{"full_text":"the river"}`:                                             "the river",
		`"text":"the riv…","note_tweet":{"text":"the river"}`:                                                      "the river",
		`"text":"RT @bob: the r…","retweeted_status":{"text":"the river"}`:                                         "RT @bob: the river",
		`"text":"RT @bob: t…","retweeted_status":{"text":"the r…","extended_tweet":{"full_text":"the river"}}`:     "RT @bob: the river",
		`"text":"RT @bob: the r…","referenced_tweets":[{"type":"retweeted","text":"the river"}]`:                   "RT @bob: the river",
		`"text":"so true","referenced_tweets":[{"type":"quoted","text":"the river"}]`:                              "so true",
		`"text":"","referenced_tweets":[{"type":"quoted","text":"the river"}],"quoted_status":{"text":"a bridge"}`: "",
		`"text":"","reblog":{"content":"the river"}`:                                                               "the river",
	} {
		for _, wrapper := range []string{"{%s}\n", `{"data":{%s}}` + "\n"} {
			row := func(members string) string {
				return fmt.Sprintf(wrapper, `"author_id":"7","created_at":1709978400,`+members)
			}
			got, _ := mustRead(t, graphfile.Messages, strings.Repeat(row(`"text":"hello"`), plainRows)+row(members)+row(`"text":"bye"`), options{})
			assert.Equal(t, []string{want, "bye"}, []string{got[plainRows].Text, got[plainRows+1].Text}, members)
		}
	}
}
