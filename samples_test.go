package rrwd_test

import (
	"fmt"

	"github.com/rrwd/rrwd"
)

// samples fill graphs for dumps. Between them they put rows into every table, and each leaves
// changes in the queue.
var samples = map[string]func(graph){
	"edges": func(g graph) {
		settings := shaped(2, 7, 5)
		settings.Directed, settings.Similarity = true, rrwd.ByCosine
		g.configure(settings)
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
		settings := defaults
		settings.Clock = rrwd.EventClock
		g.configure(settings)
		for day := range 3 {
			g.exec(fmt.Sprintf(`SELECT rrwd.add_basket(n, ARRAY[n %% 5, n %% 7 + 3, n %% 11 + 6], '2024-03-01 UTC'::timestamptz + n * interval '1 hour', n %% 3 + 1)
				FROM generate_series(%d, %[1]d + 23) AS n`, 24*day))
			if day < 2 {
				g.update()
			}
		}
		g.exec("SELECT rrwd.remove_basket(1)")
	},
}
