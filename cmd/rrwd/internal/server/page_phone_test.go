package server_test

import (
	"context"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/server"
	"github.com/rrwd/rrwd/internal/pgtest"
)

// asReader returns a server with --read-only, whose role has the rights of a reader in docs/sql.md.
func (s site) asReader() site {
	pgtest.NeedsSession(s.t, "SET ROLE")
	schema, role := s.client.Schema(), s.client.Schema()+"_reader"
	owner := s.sql("CREATE ROLE " + role + " LOGIN; GRANT USAGE ON SCHEMA " + schema + " TO " + role + "; GRANT SELECT ON ALL TABLES IN SCHEMA " + schema + " TO " + role)
	s.t.Cleanup(func() {
		_, err := owner.Exec(context.Background(), "DROP OWNED BY "+role+"; DROP ROLE "+role)
		require.NoError(s.t, err)
	})
	config, err := pgxpool.ParseConfig(pgtest.DSN())
	require.NoError(s.t, err)
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "SET ROLE "+role+"; SET default_transaction_read_only = on")
		return err
	}
	pool, err := pgxpool.NewWithConfig(s.t.Context(), config)
	require.NoError(s.t, err)
	s.t.Cleanup(pool.Close)
	s.client, err = rrwd.New(pool, rrwd.Options{Schema: schema})
	require.NoError(s.t, err)
	return s.with(server.Config{ReadOnly: true})
}

// layoutFaults lists text that is too small, names that are too high, and words of up to 20 letters that are broken.
const layoutFaults = `[
	document.documentElement.scrollWidth > 390 && "the page scrolls sideways",
	...[...document.querySelectorAll("svg text")].filter(e => e.getBoundingClientRect().height < 12).map(e => "small: " + e.textContent),
	...[...document.querySelectorAll("bdi")].filter(e => e.getBoundingClientRect().height > 130).map(e => "high: " + e.textContent),
	...[...document.querySelectorAll("bdi")].filter(e => /^\w{1,20}$/.test(e.textContent) && e.getClientRects().length > 1).map(e => "broken: " + e.textContent),
].filter(Boolean).join()`

// testEveryViewOnAPhone reads through a proxy's sub-path, as a role that cannot write.
func testEveryViewOnAPhone(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{}).withShop().withTown()
	long := strings.Repeat("long", 250)
	s.write("/baskets", []rrwd.Basket{{ID: "odd", Items: []string{"T1", long, "prayforthemarathon"}, Weight: 50, At: time.Date(2024, 3, 9, 11, 21, 0, 0, time.UTC)}})
	_, err := s.client.UpdateCommunities(t.Context(), rrwd.PassNow)
	require.NoError(t, err)
	reader := s.asReader()
	reader.must(http.StatusForbidden, "POST /v1/update", "")

	b := openTab(browser, t, newProxy(reader).url+"#/status")
	b.do(chromedp.EmulateViewport(390, 800))
	b.expectLoaded()
	axe, err := os.ReadFile("../../../../tools/node_modules/axe-core/axe.min.js")
	if err != nil {
		t.Log("accessibility is not checked; 'npm --prefix tools ci' installs axe-core")
	} else {
		b.expect(string(axe)+"; true", true)
	}

	for i, view := range [][2]string{
		{"#/related", "Popular now"},
		{"#/related?vertex=" + long, "Together in 50 baskets"},
		{"#/cart", "The cart is empty"},
		{"#/cluster?vertex=T1&level=0", "Members at level 0"},
		{"#/pair?vertex=T1&member=prayforthemarathon", "They joined on"},
		{"#/changes", "Lasting"},
		{"#/communities", "Community 1"},
		{"#/communities?vertex=T1", "Red tent"},
		{"#/happening", "forming"},
		{"#/crowds", "up to 13 authors"},
		{"#/crowd?crowd=1", "Its life so far"},
		{"#/author?author=author+1", "same crowd"},
		{"#/search?words=ri", "of 13"},
		{"#/status", "Settings"},
	} {
		// The views take turns with the two colour schemes.
		scheme := [][2]string{{"light", "rgb(244, 246, 247)"}, {"dark", "rgb(16, 21, 24)"}}[i%2]
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme[0]}},
		})
		require.NoError(t, err)
		b.show(view[0])
		b.expect("getComputedStyle(document.body).backgroundColor", scheme[1])
		b.expectText("main", view[1])
		b.expectCount(".empty button", 0) // of a part that has failed
		b.expect(layoutFaults, "")
		b.expect(pillsOverlap, false)
		if axe != nil {
			b.expect(`axe.run({resultTypes: ["violations"]}).then(r => r.violations.map(v => location.hash + " " + v.id + ": " + v.nodes[0].html).join())`, "")
		}
	}
}
