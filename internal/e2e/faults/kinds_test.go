package faults_test

import (
	"os"
	"slices"

	"github.com/stretchr/testify/assert"
)

// A fault is a way to go wrong.
type fault struct {
	name string
	// strike is called in the middle of the victim's conversation with the server.
	strike func(r *round, cut func()) error
	// heal, if set, does what an operator would do. It never touches the graph's tables.
	heal func(*round)
	// atCommit says that it strikes just after COMMIT was sent, and at no other moment.
	atCommit bool
	// lasts says that it goes on until someone has failed.
	lasts bool
	// certain says that no victim escapes it.
	certain bool
}

// group is its name in the tally.
func (f fault) group() string { return "fault: " + f.name }

var noFault = fault{name: "none", strike: func(*round, func()) error { return nil }, atCommit: true}

// faults returns those that the server allows.
func (s server) faults() []fault {
	anywhere := []fault{{
		name:    "kill rrwd",
		strike:  func(r *round, _ func()) error { return (<-r.victim).Signal(os.Kill) },
		certain: true,
	}, {
		name: "terminate its backend",
		strike: func(r *round, _ func()) error {
			// It does not wait for each to end: by then a pooler may have given the next to another client.
			// A pooler may also run this very statement on a backend that still has the victim's name.
			return execute(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid()
				AND xact_start IS NOT NULL AND query NOT LIKE 'SET %' AND application_name = '` + r.graph.Schema() + "'")
		},
	}, {
		name: "cut after COMMIT",
		strike: func(r *round, cut func()) error {
			cut()
			r.cutNextCommit.Store(true)
			return nil
		},
		atCommit: true, lasts: true, certain: true,
	}, {
		name: "fail writes",
		strike: func(r *round, _ func()) error {
			return execute(r.graph.qualify("INSERT INTO rrwd.outage DEFAULT VALUES"))
		},
		heal:  func(r *round) { assert.NoError(r.t, execute(r.graph.qualify("DELETE FROM rrwd.outage"))) },
		lasts: true,
	}}
	if s.own == nil {
		return anywhere
	}
	crash := fault{
		name:   "crash the server",
		strike: func(*round, func()) error { return s.crash() },
		heal:   func(r *round) { s.revive(r.t) },
	}
	if s.ballast == "" {
		return append(anywhere, crash)
	}
	return slices.Concat(anywhere, []fault{crash, {
		name:   "fill the disk",
		strike: func(*round, func()) error { return s.fillDisk() },
		heal:   func(r *round) { s.freeDisk(r.t) },
		lasts:  true,
	}})
}
