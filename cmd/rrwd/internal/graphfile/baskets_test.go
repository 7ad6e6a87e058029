package graphfile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

var evening = time.Date(2024, time.March, 25, 18, 5, 0, 0, time.UTC)

// basketSpellings all hold the item 007 in basket 1 on that evening.
var basketSpellings = []string{
	"basket,item,time\n1,007,2024-03-25T18:05:00Z",
	"InvoiceNo;StockCode;Description;InvoiceDate;CustomerID\n1;007;jam;25.03.2024 18:05;9",
	"user_id,product_name,product_id,order_id,created_at\n9,jam,007,1,2024-03-25 18:05:00",
	"Order Item Report\nOrder ID,Item,Order Date\n1,007,2024-03-25 18:05",
	"1::007::9::1711389900",
	`{"ts":1711389900000,"sku":"007","session":1}`,
}

func TestLongBaskets(t *testing.T) {
	for _, text := range basketSpellings {
		got, _ := mustRead(t, graphfile.Baskets, text, options{})
		assert.Equal(t, []rrwd.BasketItem{{Basket: "1", Item: "007", At: evening}}, got, text)
	}
}

func TestBasketsWithoutTimes(t *testing.T) {
	for _, text := range []string{"1,jam", "1,jam,3", "basket,item,time\n1,jam,"} {
		got, _ := mustRead(t, graphfile.Baskets, text, options{})
		assert.Equal(t, []rrwd.BasketItem{{Basket: "1", Item: "jam"}}, got, text)
	}
}

func timed(times ...string) string {
	return "basket;item;time\n1;a;" + strings.Join(times, "\n1;a;")
}

func TestTimeSpellings(t *testing.T) {
	for spelling, format := range map[string]string{
		"2024-03-25T19:05:00+01:00": "", "2024-03-25 20:05:00.000+02": "", "2024-03-25T18:05": "",
		"2024-03-25 18:05:00 UTC": "", "2024/3/25 13:05 -0500": "", "20240325T180500Z": "",
		"25/03/2024 18:05": "", "3/25/24, 6:05 pm": "", "25-Mar-2024 18:05": "", "March 25, 2024 6:05:00\u202fPM": "",
		"Mon, 25 Mar 2024 18:05:00 GMT": "", "Mon Mar 25 18:05:00 +0000 2024": "", "1711389900000000": "",
		"1711389900": "unix", "1711389900000": "unix-ms", "45376,7534722222222": "excel", "24|25|03 1805": "06|02|01 1504",
		"2024-03-25 18:05 GMT": "2006-01-02 15:04 MST", "2024-03-25 13:05 -0500 EST": "2006-01-02 15:04 -0700 MST",
	} {
		got, _ := mustRead(t, graphfile.Baskets, timed(spelling), options{TimeFormat: format})
		assert.WithinDuration(t, evening, got[0].At, time.Microsecond, spelling)
	}
}

func TestDayOrMonthFirst(t *testing.T) {
	farAhead := strings.Repeat("01/02/2024\n1;a;", 50_000)
	for _, c := range []struct {
		text, format string
		want         time.Month
	}{
		{timed("01/02/2024"), "dmy", time.February},
		{timed("01/02/2024"), "mdy", time.January},
		{timed("01/02/2024", "", "01/13/2024"), "", time.January},
		{timed(farAhead + "13/02/2024"), "", time.February},
		{timed("01.02.2024"), "", time.February},
	} {
		got, _ := mustRead(t, graphfile.Baskets, c.text, options{TimeFormat: c.format})
		assert.Equal(t, c.want, got[0].At.Month())
		assert.Len(t, got, strings.Count(c.text, "\n"))
	}
}

var basketRefusals = []refusal{
	{timed("01/01/2024", "01/02/2024"), options{}, `^line 3: time "01/02/2024".*--time-format dmy`},
	{timed("13/01/2024", "01/13/2024"), options{}, `^line 3: time "01/13/2024" is not spelled like the rest`},
	{timed("45376"), options{}, `^line 2: time "45376".*--time-format.*excel`},
	{timed("2024-03-25 18:05 EST"), options{}, `^line 2: .*names a zone`},
	{timed("2024-03-25 18:05 PST"), options{TimeFormat: "2006-01-02 15:04 MST"}, `^line 2: .*names a zone`},
	{"product_id,order_id,0\njam,1,2", options{}, `^line 1: .*is a number.*--header`},
	{"Sales in March\nwhole milk,jam\ntea", options{Wide: true}, `^line 1: "Sales in March" could be a title.*--skip 1`},
	{"March sales\n1 2 3\n4 5", options{Wide: true}, `^line 1: "March sales" could be a title.*--skip 1`},
	{"1,jam", options{Wide: true, Item: "2"}, `--wide.*--item`},
	{timed("2024-02-30"), options{}, `^line 2: .*no known spelling`},
	{"", options{TimeFormat: "iso"}, `--time-format "iso"`},
	{"basket,item\n1,", options{}, `^line 2: .*item is empty`},
	{"milk,jam\nbread,jam\ntea,jam,milk", options{}, `^line 3: .*--wide`},
	{"graph [ ]", options{}, `holds edges`},
	{`{"items":["a"]}`, options{Wide: true}, `--wide and --matrix read delimited text`},
	{"Sales\n\nmilk,jam\ntea", options{Wide: true}, `^line 1: "Sales" could be a title.*--skip 1`},
	{"milk,jam\ntea,\xe9", options{Wide: true}, `^line 2: .*not UTF-8`},
}

func TestBasketRefusals(t *testing.T) { assertRefusals(t, graphfile.Baskets, basketRefusals) }

func TestWideBaskets(t *testing.T) {
	for text, want := range map[string]string{
		"whole milk, jam ,jam\n\n#tea\nrye bread,,\n": "1=whole milk 1=jam 1=jam 3=#tea 4=rye bread",
		"1 2 3\n4\n5 6\n":                       "1=1 1=2 1=3 2=4 3=5 3=6",
		"sep=;\nItem 1;Item 2\na;b\n":           "3=a 3=b",
		"Item(s),Item 1,Item 2\n2,milk,jam\n":   "2=milk 2=jam",
		"Sales\n\nTID,Item 1,Item 2\n7,a,b,c\n": "4=a 4=b 4=c",
		"Item,Item2\nmilk,jam\n":                "2=milk 2=jam",
		"Item,Item1,Item2\nmilk,jam,tea\n":      "2=milk 2=jam 2=tea",
		"Item,Item1,Item2\n101,102,103\n":       "2=101 2=102 2=103",
		"ice cream\nmilk,jam\n":                 "1=ice cream 2=milk 2=jam",
		"Items\na,b\n":                          "2=a 2=b",
		"TID,Item 1,Item 2\n":                   "",
		"rye bread\nwhole milk,jam\n":           "1=rye bread 2=whole milk 2=jam",
		"item1,item2\nitem2\n":                  "1=item1 1=item2 2=item2",
	} {
		items, _ := mustRead(t, graphfile.Baskets, text, options{Wide: true})
		var got []string
		for _, item := range items {
			_, line, _ := strings.Cut(item.Basket, ":")
			got = append(got, line+"="+item.Item)
		}
		assert.Equal(t, want, strings.Join(got, " "))
	}
}

// Stored baskets carry these ids, so a change would double them on the next import.
func TestWideBasketIDs(t *testing.T) {
	id := func(text string) string {
		items, _ := mustRead(t, graphfile.Baskets, text, options{Wide: true})
		return items[0].Basket
	}
	assert.Equal(t, "5be08c9684a1d25e:1", id("a,b\n"))
	assert.Equal(t, id("a,b\n"), id(gzipped(t, "a,b\n")))

	long := strings.Repeat("a,"+strings.Repeat("b", 1000)+"\n", 1000)
	assert.NotEqual(t, id(long+"c\n"), id(long+"d\n"))
}
