package e2e_test

import (
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"
)

// samples fill graphs for dumps. Each leaves changes in the queue.
var samples = map[string]func(graph){
	"edges": func(g graph) {
		g.sampleSettings("walks=2", "seed=7", "directed=true", "similarity=cosine")
		// The hub has edges enough for tiers.
		g.exec(`INSERT INTO rrwd.delta (source, target, weight)
			SELECT 'hub', n::text, n / 8.0 FROM generate_series(1, 260) AS n
			UNION ALL SELECT n::text, (n * 7 % 20 + 1)::text, n FROM generate_series(1, 20) AS n`)
		g.update()
		g.exec(`SELECT rrwd.add_edge('3', E'ünï\t"cödé''', 1e9), rrwd.remove_vertex('5'), rrwd.add_vertex('alone')`)
		g.update()
		g.exec("SELECT rrwd.increment_edge('2', 'hub', 500), rrwd.remove_edge(1, 8)")
	},
	"baskets": func(g graph) {
		g.sampleSettings("clock=events")
		for day := range 3 {
			g.exec(fmt.Sprintf(`SELECT rrwd.add_basket(n, ARRAY[n %% 5, n %% 7 + 3, n %% 11 + 6], '2024-03-01 UTC'::timestamptz + n * interval '1 hour', n %% 3 + 1)
				FROM generate_series(%d, %[1]d + 23) AS n`, 24*day))
			if day < 2 {
				g.update()
			}
		}
		g.exec("SELECT rrwd.remove_basket(1)")
	},
	"messages": func(g graph) {
		g.sampleSettings("clock=events", "hashtags=true", "active_for=3h")
		messages := generatedMessages(200)
		for i := range messages {
			messages[i].Text += fmt.Sprintf(" #tag%d #tag%d", i%4, i%7+i/50)
		}
		g.post(messages[:150]...)
		g.post(messages[150]) // which waits in the inbox
		require.NoError(g.t, g.AddMessages(background, slices.Values(messages[151:])))
	},
	"followed": func(g graph) {
		g.sampleSettings()
		g.withOrderLines().follow(orderLines)
		g.exec("INSERT INTO rrwd.t VALUES (2, 'b'), (2, 'c'), (2, NULL)")
		g.update()
		g.exec("INSERT INTO rrwd.t VALUES (3, 'c'), (3, 'd')")
	},
}

// sampleSettings takes settings as name=value. Communities are on, or their views would refuse to be read.
func (g graph) sampleSettings(pairs ...string) {
	settings := defaults
	settings.Communities = true
	require.NoError(g.t, setting(pairs...)(&settings))
	g.configure(settings)
}
