// Package bench holds the yardsticks that 'rrwd bench' runs beside rrwd: what a user would do
// without it.
package bench

import _ "embed"

var (
	// Load is the psql script of yardstick L.
	//
	//go:embed load.sql
	Load string

	// Recluster is the Python program of yardstick R.
	//
	//go:embed recluster.py
	Recluster string
)
