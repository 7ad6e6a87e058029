package graphfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

func TestNamesFindsTheKeyAndTheLabel(t *testing.T) {
	for text, opts := range map[string]options{
		"id,name\n7,Red tent\n":                                  {},
		"7,Red tent\n":                                           {},
		"Title;Price;SKU\nRed tent;1,50;7\n":                     {},
		"id,product_id,description,name\n1,7,Roomy,Red tent\n":   {},
		"StockCode\tDescription\n7\tRed tent\n":                  {},
		`{"id": 7, "tags": ["a"], "title": "Red tent"}`:          {},
		"id,sku,name,short\n1,7,A tent that is red,Red tent\n\n": {Key: "sku", Label: "short"},
	} {
		got, _ := mustRead(t, graphfile.Labels, text, opts)
		assert.Equal(t, []rrwd.Label{{Vertex: "7", Label: "Red tent"}}, got, text)
	}
}

func TestNamesInAFileOfBaskets(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		opts options
		want string
	}{
		"the commonest":       {"order,sku,description\n1,7,Tent\n2,7,Tent\n3,7,Tent\n4,7,damaged\n5,7,\n5,8,Mat\n", options{}, "7=Tent 8=Mat"},
		"the latest of equal": {"order,sku,note\n1,7,Old\n2,7,New\n", options{Label: "note"}, "7=New"},
		"the item's own":      {"order,name,product_id,product_name\n1,Ann,7,Tent\n", options{}, "7=Tent"},
		"a customer's":        {"order,sku,name\n1,7,Ann\n1,8,Ann\n2,7,Bo\n2,8,Bo\n", options{}, ""},
		"the item itself":     {"order,name,product_name\n1,Ann,Tent\n", options{}, ""},
		"refused":             {"order,sku,name\n1,7,Tent\n", options{Label: graphfile.NoColumn}, ""},
		"no header":           {"1,7,Tent\n", options{Basket: "1", Item: "2"}, ""},
		"nested":              {`{"order": 1, "sku": 7, "name": {"en": "Tent"}}`, options{}, ""},
		"too long":            {"order,sku,name\n1,7,x" + strings.Repeat("é", 600), options{}, "7=x" + strings.Repeat("é", 511)},
	} {
		reader, err := graphfile.Baskets(strings.NewReader(c.text), c.opts)
		require.NoError(t, err, name)
		for _, err := range reader.All() {
			require.NoError(t, err, name)
		}
		var got []string
		for l := range reader.ItemLabels() {
			got = append(got, l.Vertex+"="+l.Label)
		}
		assert.Equal(t, c.want, strings.Join(got, " "), name)
	}
}
