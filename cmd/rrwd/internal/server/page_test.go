package server_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/server"
)

func TestPage(t *testing.T) {
	t.Parallel()
	browser := newBrowser(t)
	// One at a time, since the page rests while its tab is hidden.
	for name, test := range map[string]func(context.Context, *testing.T){
		"empty states and freshness":         testEmptyPage,
		"a cluster by keyboard":              testClusterByKeyboard,
		"history":                            testHistoryViews,
		"a held clock and a pending setting": testHeldClockAndPendingSetting,
		"tokens and other origins":           testPageAccess,
	} {
		t.Run(name, func(t *testing.T) { test(browser, t) })
	}
}

func testEmptyPage(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{})
	b := openTab(browser, t, s.URL)
	b.expectText("#freshness", "Never updated")
	for _, view := range [][2]string{
		{"#/changes", "--replay"},
		{"#/trend", "Choose a pair"},
		{"#/communities", "rrwd communities"},
		{"#/crowds", "--as messages"},
		{"#/cluster?vertex=zzz", "Search above"},
		{"#/nothing", "no such view"},
		{"#/", "rrwd import"},
	} {
		b.show(view[0])
		b.expectText(".empty", view[1])
	}

	s.write("/vertices", `["newcomer"]`)
	b.expectText(".chips", "newcomer")
	b.expectText("#freshness", "Up to date")
	s.sql("UPDATE state SET last_update_at = now() - interval '3 hours'")
	b.show("#/status")
	b.expectText("main", "The updater has stopped")

	for scheme, colour := range map[string]string{"dark": "rgb(16, 21, 24)", "light": "rgb(244, 246, 247)"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		require.NoError(t, err)
		b.expect("getComputedStyle(document.body).backgroundColor", colour)
	}
}

func testClusterByKeyboard(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{}).withOddGraph()
	const vertex = `<img src=x onerror="document.title='run'">`
	b := openTab(browser, t, s.URL)
	b.expectText(".chips", vertex)
	b.press("main", "/"+kb.Backspace+"ONERR"+kb.Enter) // chromedp types the slash even if the page prevents that
	b.expectText("h1", vertex)

	b.press("#level", kb.Home)
	members, err := s.client.SameCluster(t.Context(), vertex, 0)
	require.NoError(t, err)
	b.expectCount(".pill", len(members)+1)
	b.expectText(".list h2", fmt.Sprint(len(members), " members"))
	b.expect(`[...document.querySelectorAll(".pill rect")].map(e => e.getBoundingClientRect()).some((a, i, all) =>
		all.slice(0, i).some(b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom))`, false)

	b.press(".pill:not(.middle)", kb.Enter)
	b.expectText(".path", members[0].Key)
	b.expect("document.activeElement.ariaCurrent", "true")

	b.do(chromedp.Reload())
	b.expectText(".path", vertex)
	b.expect(`document.querySelector("#level").value`, "0")
	b.expectCount("main img", 0)
	b.expect(`performance.getEntriesByType("resource").every(r => r.name.startsWith(location.origin))`, true)
}

func testHistoryViews(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{}).withOddGraph().withCrowds()
	s.write("/edges", `[{"source":"High street","target":"passable","weight":100}]`)
	_, err := s.client.UpdateCommunities(t.Context(), rrwd.PassNow)
	require.NoError(t, err)

	b := openTab(browser, t, s.URL+"/#/changes")
	b.expectText("tbody tr", "passable")
	b.press(`a[href^="#/trend"]`, kb.Enter)
	b.expectText(".trend circle", "not a member")

	b.show("#/communities")
	b.press(`.tiles a[title*="alone"]`, kb.Enter)
	b.expectText(".chips", "alone")

	b.show("#/communities?from=WzEsOTk5XQ") // past the last
	b.expectCount(".tiles", 0)
	b.expectText("main", "Each tile names")

	b.show("#/crowds")
	b.expectCount(".bands a", topics)
	b.press(".bands a", kb.Enter)
	b.expectText(".chips", "<i>")
	b.expectCount("main i", 0)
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
