package server_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/server"
)

func TestEveryFieldOfAWriteIsUsedOrRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{})
	refused := func(path, body string) {
		t.Helper()
		status, answer := s.send("POST /v1"+path, strings.NewReader(body))
		assert.Contains(t, []int{http.StatusBadRequest, http.StatusUnprocessableEntity}, status, "%s %s: %s", path, body, answer)
	}
	const at = `"at":"2020-01-02T03:04:05Z"`
	rows := map[string]string{
		"/edges":           `{"source":"a","target":"b","weight":9}`,
		"/edges/increment": `{"source":"a","target":"b","amount":9}`,
		"/edges/remove":    `{"source":"a","target":"b"}`,
		"/baskets":         `{"id":"1","items":["a"],"weight":9,` + at + `}`,
		"/messages":        `{"author":"a","text":"b","id":"1",` + at + `}`,
		"/vertices":        `"a"`, "/vertices/remove": `"a"`, "/baskets/remove": `"a"`, "/authors/remove": `"a"`,
	}
	for path, row := range rows {
		list := "[" + row + "]"
		for _, field := range regexp.MustCompile(`"(\w+)":([^,}]+)`).FindAllStringSubmatch(row, -1) {
			whole, name, value := field[0], field[1], field[2]
			capital := fmt.Sprintf("%q:%s", strings.ToUpper(name[:1])+name[1:], value)
			spoilt := []string{capital, whole + "," + capital, whole + "," + whole, whole + `,"other":1`}
			if name != "items" { // a null list is an empty one
				spoilt = append(spoilt, `"`+name+`":null`)
			}
			for _, text := range spoilt {
				refused(path, strings.Replace(list, whole, text, 1))
			}
			if name != "at" && name+path != "weight/baskets" && name+path != "id/messages" {
				refused(path, strings.NewReplacer(whole+",", "", ","+whole+"}", "}").Replace(list))
			}
		}
		for _, body := range []string{"", "null", "[null]", row, list + list, list + "x"} {
			refused(path, body)
		}
		for _, query := range []string{"?weight=1", "?weight=1;x", "?%zz"} {
			refused(path+query, list)
		}
		refused("/update", list)
	}
	refused("/update", `{"rebuild":true}`)
	refused("/update?rebuild=true", "")
	for _, weight := range []string{"1e-400", "0.1E-400", "1e400"} {
		refused("/edges", `[{"source":"a","target":"b","weight":`+weight+`}]`)
	}
	for _, field := range []string{`"weight":0`, `"weight":1.5`, `"at":""`, `"at":"0001-01-01T00:00:00Z"`} {
		refused("/baskets", `[{"id":"1","items":["a"],`+field+`}]`)
	}
	refused("/baskets", `[{"id":"1","items":["a",null]}]`)
	for _, field := range []string{`"id":""`, `"at":"0001-01-01T01:00:00+01:00"`} {
		refused("/messages", `[{"author":"a","text":"b",`+field+`}]`)
	}
	assert.Zero(t, read[server.GraphStatus](s, "/status", nil).Queued)
	assert.Contains(t, s.must(http.StatusUnprocessableEntity, "POST /v1/edges", `[{"source":"a","target":"b","Weight":9}]`), "Weight")

	// The rows were refused only for what was done to them.
	for path, row := range rows {
		s.must(http.StatusAccepted, "POST /v1"+path, "["+row+"]")
	}
	s.must(http.StatusAccepted, "POST /v1/edges", `[{"source":"a","target":"b","weight":0.0e12}]`)
	s.must(http.StatusOK, "POST /v1/update", "{}")
}

func TestEveryPartOfAQueryIsUsedOrRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{})
	s.must(http.StatusBadRequest, "GET /v1/edges?vertex=a;b", "")
	s.must(http.StatusBadRequest, "GET /v1/edges?vertex=50%", "")
	assert.Contains(t, s.must(http.StatusUnprocessableEntity, "GET /v1/cluster?vertex=a&vertex=b", ""), "only once")
}
