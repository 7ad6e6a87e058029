package server_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/server"
	"github.com/rrwd/rrwd/internal/pgtest"
)

func TestPage(t *testing.T) {
	t.Parallel()
	browser := newBrowser(t)
	// One at a time, since the page rests while its tab is hidden.
	for name, test := range map[string]func(context.Context, *testing.T){
		"empty states and freshness":         testEmptyPage,
		"a product and a cart":               testShop,
		"a cluster by keyboard":              testClusterByKeyboard,
		"changes and communities":            testHistoryViews,
		"an expired tag":                     testExpiredTag,
		"what is happening":                  testHappening,
		"loading and failures":               testLoadingAndFailures,
		"every view on a phone":              testEveryViewOnAPhone,
		"a held clock and a pending setting": testHeldClockAndPendingSetting,
		"tokens and other origins":           testPageAccess,
	} {
		t.Run(name, func(t *testing.T) { test(browser, t) })
	}
}

func testEmptyPage(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{})
	schema := " --schema " + s.client.Schema()
	b := openTab(browser, t, s.URL)
	b.expectText("#freshness", "Never updated")
	for _, view := range [][2]string{
		{"#/changes", "rrwd example tags.csv | rrwd import --as baskets --replay 1h" + schema + " -"},
		{"#/pair", "Choose a pair"},
		{"#/communities", "rrwd communities" + schema},
		{"#/happening", "rrwd example town.csv | rrwd import --as messages"},
		{"#/crowds", "No snapshots yet"},
		{"#/cluster?vertex=zzz", "Not in the graph"},
		{"#/search?words=zzz", "Nothing has these words"},
		{"#/nothing", "no such view"},
		{"#/", "rrwd example orders.csv | rrwd import --as baskets" + schema + " -"},
	} {
		b.show(view[0])
		b.expectText(".empty", view[1])
	}

	s.write("/vertices", `["newcomer"]`)
	b.expectText(".chips", "newcomer")
	b.expectText("#freshness", "Up to date")
	b.show("#/happening")
	b.expectText(".empty", schema+" FILE") // An example must not get into real data.
	s.sql("UPDATE state SET last_update_at = now() - interval '3 hours'")
	b.show("#/status")
	b.expectText("main", "The updater has stopped")
}

// withShop sells a tent with each of 20 parts, and with part n in n baskets.
func (s site) withShop() site {
	s.set("clock=events")
	s.sql(`SELECT add_basket(n || ' ' || i, ARRAY['T1', 'P' || n], '2024-03-09 08:00Z') FROM generate_series(1, 20) AS n, generate_series(1, n) AS i;
		SELECT set_label('T1', 'Red tent'), set_label('P' || n, 'Spare part ' || n) FROM generate_series(1, 20) AS n`)
	s.must(http.StatusOK, "POST /v1/update", "")
	return s
}

func testShop(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{}).withShop()
	b := openTab(browser, t, s.URL+"/#/search?words=spare")
	b.expectText(".pager", "1–10 of 20")
	b.click("Next items")
	b.expectText(".pager", "11–20 of 20")
	b.click("Add to cart: Spare part 20")

	b.show("#/related?vertex=T1")
	b.expectText("h1", "Red tent")
	b.click("Next suggestions")
	b.expectText(".pager", "13–20 of 20")
	b.click("Together in 3 baskets")
	b.expectText("h1", "Red tent and Spare part 3")
	b.expectText(".answer", "Together in 3 baskets")
	b.expectCount(".path", 0)
	b.expect("(history.back(), true)", true)
	b.expect("document.activeElement.textContent", "Together in 3 baskets")

	b.click("Cart (1)")
	b.expectText(".shelf li", "Together in 20 baskets")
	b.click("Add to cart: Red tent")
	b.expectText(".shelf li", "with Red tent")
	b.click("Remove: Spare part 20")
	b.expectText("#cart", "Cart (1)")
	b.expectText(".shelf", "Spare part 20")
}

func testClusterByKeyboard(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{}).withOddGraph()
	const vertex = `<img src=x onerror="document.title='run'">`
	b := openTab(browser, t, s.URL)
	b.expectText(".chips", vertex)
	b.press("main", "/"+kb.Backspace+"ONERR"+kb.Enter) // chromedp types the slash even if the page prevents that
	b.expectText(".results", vertex)
	b.press("main", kb.Tab+kb.Enter)
	b.expectText(".tabs", "Cluster")
	b.expectText("h1", vertex)
	b.click("Cluster")

	b.press("#level", kb.Home)
	members, err := s.client.SameCluster(t.Context(), vertex, 0)
	require.NoError(t, err)
	b.expectText("main", "Members at level 0")
	b.expectText(".pager", fmt.Sprint("1–14 of ", len(members)))
	b.expect(pillsOverlap, false)

	b.press(".pill:not(.middle)", kb.Enter)
	b.expectText("h1", " and "+members[0].Key)
	b.expect("document.activeElement.tagName", "MAIN")
	b.click("The walks behind the tie")
	b.expectText(".path", vertex)
	b.expectCount("main img", 0)
	b.expect(`performance.getEntriesByType("resource").every(r => r.name.startsWith(location.origin))`, true)
}

const pillsOverlap = `[...document.querySelectorAll(".pill rect")].map(e => e.getBoundingClientRect()).some((a, i, all) =>
	all.slice(0, i).some(b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom))`

func testHistoryViews(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{}).withOddGraph()
	_, err := s.client.UpdateCommunities(t.Context(), rrwd.PassNow)
	require.NoError(t, err)
	s.write("/edges", `[{"source":"High street","target":"passable","weight":1002.1}, {"source":"a/b","target":"007","weight":1003.15}]`)
	digest := read[rrwd.Digest](s, "/changes/digest", nil)

	b := openTab(browser, t, s.URL+"/#/changes")
	b.click("passable joined High street")
	b.expectText(".answer", "1,002.1")
	b.expectText(".story", "They joined on")
	b.expectText("tbody tr:last-child", "apart")
	b.show("#/pair?vertex=007&member=a/b")
	b.expectText(".answer", "1,003.15")

	b.show("#/changes")
	b.click(fmt.Sprintf("Flickers (%d)", digest.Flickers))
	b.expectCount(".verb.flicker", min(20, int(digest.Flickers)))
	b.expectText(".pager", fmt.Sprint(digest.Flickers))
	b.show("#/changes?until=2001-01-01T00:00:00Z")
	b.expectText(".empty", "before the history")
	b.click("Show its first day")
	b.expectText(".rows", "passable")

	b.show("#/communities?vertex=c%2B%2B")
	b.expectText(".chips [aria-current]", "c++")
	b.expectText(".stale", "3 changes ago")
	b.expectText("#freshness", "Partly stale")
	s.set("communities=true")
	s.must(http.StatusOK, "POST /v1/update", "")
	b.expectText("#freshness", "Up to date")
}

func testExpiredTag(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{}).withShop()
	s.write("/baskets", `[{"id":"post","items":["T1","fad"],"weight":100}]`)
	s.sql("SELECT remove_vertex('fad')")
	s.must(http.StatusOK, "POST /v1/update", "")
	b := openTab(browser, t, s.URL+"/#/related?vertex=fad")
	b.expectText(".empty", "No longer in the graph")
	b.click("See the ties that it had")
	b.click("Red tent flickered with fad")
	b.expectText(".answer", "No tie now")
	b.expectText(".story", "and parted on")

	owner, err := rrwd.Open(t.Context(), pgtest.DSN(), rrwd.Options{Schema: s.client.Schema(), Discard: true})
	require.NoError(t, err)
	defer owner.Close()
	site{t: t, client: owner}.set("feed=false")
	s.must(http.StatusOK, "POST /v1/update", "")
	for _, view := range []string{"#/changes", "#/pair?vertex=T1&member=P1"} {
		b.show(view)
		b.expectText("main", "The change feed is off")
	}
}

func testHappening(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{}).withTown()
	b := openTab(browser, t, s.URL)
	b.expectText("h1", "What is happening")
	b.expectText(".rows", "New crowd")
	// The new crowd of five comes before 13 larger ones.
	b.expectText(".crowd", "forming")
	b.expectText(".crowd blockquote", "<b>power</b> cut")
	b.expectText("main", "1–6 of 14")
	b.expectCount("main b", 0)

	b.expect("(scrollTo(0, 300), scrollY)", 300)
	s.sql("SELECT remove_author('Neighbour 1')")
	s.must(http.StatusOK, "POST /v1/update", "")
	b.expectText(".crowd", "4 authors")
	b.expect("scrollY", 300)

	b.press(".crowd h3 a", kb.Enter)
	b.expectText("h1", "A forming crowd")
	b.click("Neighbour 2")
	b.expectText("main", "same crowd")
	b.press(".chips a", kb.Enter)
	b.expectText(".results", "forming")
	b.show("#/search?words=neighbour")
	b.expectText(".results", "4 in all")

	b.show("#/happening")
	b.click("Earlier")
	b.expectText("h1", "What was happening")
	b.expectText("main", "13 crowds")
	b.expectText(".time", "Asia/Tokyo")
	b.expect("time.value", "2024-03-09T20:00")
	b.expect(`time.value = "2024-03-09T18:30"`, "2024-03-09T18:30")
	b.click("Go")
	b.expect("Earlier.ariaDisabled", "true")
	b.click("Later")
	b.expect("time.value", "2024-03-09T19:00")

	b.click("Over time")
	b.expectCount(".bands a", 13)
	b.press(".bands a", kb.Enter)
	b.expectText("h1", "Crowd ")
	b.click("At any time")
	b.expectText("main", "13 in all")
}

func testLoadingAndFailures(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{}).withOddGraph()
	front, healthy := newProxy(s), forwardTo(s)
	b := openTab(browser, t, front.url+"#/cluster?vertex=007")
	b.expectText("main", "Members at level 5")

	impatient, release := forwardTo(s.with(server.Config{Timeout: time.Nanosecond})), make(chan struct{})
	front.answer(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/cluster" {
			healthy(w, r)
			return
		}
		select {
		case <-release:
			impatient(w, r)
		case <-r.Context().Done():
		}
	})
	b.press("#level", kb.Home)
	b.expect(`document.querySelector(".rows").checkVisibility({opacityProperty: true})`, false)
	b.expect(`getComputedStyle(document.querySelector("[aria-busy=true]"), "::before").content`, `"Loading…"`)
	close(release)
	b.expectText(".empty", "took too long")
	front.answer(healthy)
	b.expectText("main", "Members at level 0")

	// With the page's clock a thousand times too fast, every part is slow, and so rests after its next load.
	b.expect("(Date.now = (now => () => 1000 * now())(Date.now), true)", true)
	front.answer(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/steps" {
			time.Sleep(500 * time.Millisecond)
			_, _ = s.client.Update(r.Context()) // If this fails, no notice comes.
		}
		healthy(w, r)
	})
	b.expectText("main", "This is slow to load, so it is shown as of")
	b.expectText("#freshness", "Partly stale")
	front.answer(healthy)
	b.do(chromedp.Reload())
	b.expectLoaded()

	closed, err := rrwd.Open(t.Context(), pgtest.DSN(), rrwd.Options{Schema: s.client.Schema()})
	require.NoError(t, err)
	closed.Close()
	front.answer(forwardTo(site{t: t, client: closed}.with(server.Config{})))
	b.expectText("#trouble", "Database unavailable, so what you see may be out of date")
	front.answer(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	b.expectText("#trouble", "A proxy answered with status 502")
	front.answer(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	b.expectText("#trouble", "Server unreachable, so what you see may be out of date. Check that rrwd serve is running.")

	front.answer(forwardTo(s.with(server.Config{ReadToken: readToken})))
	b.expectText("#freshness", "Token needed")
	b.press("main input[type=password]", readToken+kb.Enter)
	b.expectText("main", "Members at level 0")
	front.answer(forwardTo(s.with(server.Config{ReadToken: readToken + "-changed"})))
	b.expectText(".empty", "That token was refused")
}

func testHeldClockAndPendingSetting(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{}).withHeldClock()
	s.set("min_level=9")
	applied := read[server.GraphStatus](s, "/status", nil).Applied.MinLevel
	b := openTab(browser, t, s.URL+"/#/cluster?vertex=a")
	b.expectText("#freshness", "Clock held")
	b.expect(`document.querySelector("#level")?.value`, fmt.Sprint(applied))
	b.show("#/status")
	b.expectText("main", fmt.Sprint(applied, " (9 after the next update)"))
}

func testPageAccess(browser context.Context, t *testing.T) {
	open := newSite(t, server.Config{})
	b := openTab(browser, t, open.with(server.Config{ReadToken: readToken}).URL)
	b.press("main input", "wrong"+kb.Enter)
	b.expectText(".empty", "refused")
	b.press("main input", readToken+kb.Enter)
	b.expectText(".empty", "The graph is empty")

	// The same host on another port is another origin.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "other") }))
	defer other.Close()
	b.do(chromedp.Navigate(other.URL))
	b.expect(fmt.Sprintf(`Promise.allSettled([fetch("%[1]s/v1/status"),
		fetch("%[1]s/v1/vertices", {method: "POST", mode: "no-cors", body: new Blob(['["a"]'])}),
	]).then(([read]) => read.status)`, open.URL), "rejected")
	assert.Zero(t, read[server.GraphStatus](open, "/status", nil).Queued)
	assert.Contains(t, open.must(http.StatusOK, "GET /metrics", ""), `{code="403",route="POST /v1/vertices"} 1`)
}
