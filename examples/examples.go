// Package examples holds the made-up files of the manual, so that rrwd has them outside a checkout too.
package examples

import "embed"

// Files are the examples.
//
//go:embed *.csv
var Files embed.FS
