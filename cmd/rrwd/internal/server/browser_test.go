package server_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// newBrowser starts Chromium for a test, or skips the test.
func newBrowser(t *testing.T) context.Context {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		options := append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
			chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
		ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
		t.Cleanup(stop)
		ctx, stop = chromedp.NewContext(ctx)
		t.Cleanup(stop)
		require.NoError(t, chromedp.Do(ctx))
		return ctx
	}
	t.Skip("no Chromium is installed")
	return nil
}

// A tab fails its test on any error, and on any exception in the page.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(browser context.Context, t *testing.T, address string) tab {
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithListener(func(event any) {
		if thrown, ok := event.(*runtime.EventExceptionThrown); ok {
			t.Errorf("the page threw: %+v", thrown.ExceptionDetails.Exception)
		}
	}))
	t.Cleanup(closeTab)
	b := tab{t, ctx}
	// The page polls every two seconds, which is longer than a test should wait.
	_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: "setTimeout = (later => (f, ms) => later(f, ms === 2000 ? 250 : ms))(setTimeout)",
	})
	require.NoError(t, err)
	_, err = chromedp.Call(ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"})
	require.NoError(t, err)
	b.do(chromedp.Navigate(address))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

// show moves to a view, as a link would.
func (b tab) show(fragment string) {
	b.t.Helper()
	b.expect(`new Promise(done => {
		addEventListener("hashchange", () => done(true), {once: true});
		location.hash = `+strconv.Quote(fragment)+`;
	})`, true)
	b.expectLoaded()
}

func (b tab) expectLoaded() {
	b.t.Helper()
	b.expect(`!!document.querySelector("main h1") && !document.querySelector("[aria-busy=true]")`, true)
}

// click waits until nothing is loading, and then chooses the first link or button that holds a text.
func (b tab) click(text string) {
	b.t.Helper()
	b.expectLoaded()
	b.expect(`(e => (e.focus({preventScroll: true}), e.click(), true))([...document.querySelectorAll("a, button, summary")].find(
		e => (e.ariaLabel ?? e.textContent).includes(`+strconv.Quote(text)+`)))`, true)
}

// expect waits until a JavaScript expression has a value.
func (b tab) expect(expression string, want any) {
	b.t.Helper()
	require.EventuallyWithT(b.t, func(t *assert.CollectT) {
		got, err := chromedp.Run(b.ctx, chromedp.Evaluate[any](expression, chromedp.EvalAwaitPromise))
		require.NoError(t, err)
		assert.EqualValues(t, want, got, expression)
	}, 30*time.Second, 25*time.Millisecond)
}

// expectText waits until the first element that a selector finds holds a text.
func (b tab) expectText(selector, text string) {
	b.t.Helper()
	b.expect("(all => all.includes("+strconv.Quote(text)+") || all)(document.querySelector("+strconv.Quote(selector)+").innerText)", true)
}

func (b tab) expectCount(selector string, n int) {
	b.t.Helper()
	b.expect("document.querySelectorAll("+strconv.Quote(selector)+").length", n)
}

// press types keys with the focus on an element.
func (b tab) press(selector, keys string) {
	b.t.Helper()
	b.expect("(e => (e.focus(), e === document.activeElement))(document.querySelector("+strconv.Quote(selector)+"))", true)
	b.do(chromedp.KeyEvent(keys))
}

// A proxy serves a site under a sub-path, on loopback.
type proxy struct {
	url     string
	handler *atomic.Pointer[http.HandlerFunc]
}

func newProxy(s site) proxy {
	const prefix = "/tools/rrwd"
	p := proxy{handler: new(atomic.Pointer[http.HandlerFunc])}
	p.answer(forwardTo(s))
	front := httptest.NewServer(http.StripPrefix(prefix, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*p.handler.Load())(w, r) })))
	s.t.Cleanup(front.Close)
	p.url = front.URL + prefix + "/"
	return p
}

// answer changes what is behind the proxy.
func (p proxy) answer(handler http.HandlerFunc) { p.handler.Store(&handler) }

func forwardTo(s site) http.HandlerFunc {
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.Listener.Addr().String()})
	forward.ErrorLog = log.New(io.Discard, "", 0) // of requests that the page has cancelled
	return forward.ServeHTTP
}
