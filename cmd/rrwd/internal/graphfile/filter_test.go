package graphfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

func TestWhere(t *testing.T) {
	const text = "order;sku;Unit Price\n1;a;2,5\n1;b;-1\nC2;c;10\n3;POST;\n"
	for condition, want := range map[string]string{
		"unit_price>0": "a c", "Unit Price <= 2.5": "a b", "3>=10": "c", "3<0": "b", "3=": "POST",
		"sku!=POST": "a b c", "sku == 'a'": "a", "order!~^C": "a b POST", "sku~(?i)post|b": "b POST",
	} {
		items, summary := mustRead(t, graphfile.Baskets, text, options{Where: []string{condition}})
		var got []string
		for _, item := range items {
			got = append(got, item.Item)
		}
		assert.Equal(t, want, strings.Join(got, " "), condition)
		assert.Equal(t, 4-len(got), summary.Filtered, condition)
	}
	assertRefusals(t, graphfile.Baskets, []refusal{
		{text, options{Where: []string{"order>1"}}, `^line 4: --where cannot compare "C2"`},
		{"order;sku;n\n1;a;1,500\n", options{Where: []string{"n>2"}}, `^line 2: .*ambiguous`},
		{text, options{Where: []string{"sku~("}}, `--where .*missing closing`},
	})
}

func TestBadRowGivesNoneOfItsValues(t *testing.T) {
	var lines []int
	got, summary := mustRead(t, graphfile.Edges, "a,b,c\nd,e,\xff\nf,g\n", options{
		Wide: true, SkipBad: "bad.csv",
		OnBadRow: func(line int, _ error, _ []string) error {
			lines = append(lines, line)
			return nil
		},
	})
	assert.Equal(t, edges(edge("a", "b", 1), edge("a", "c", 1), edge("f", "g", 1)), got)
	assert.Equal(t, []int{2}, lines)
	assert.Equal(t, 1, summary.Bad)
}
