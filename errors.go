package rrwd

import (
	"errors"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/store"
)

// Errors to test for with [errors.Is].
var (
	// ErrInvalid marks a key, weight, level, option or setting that is refused.
	ErrInvalid = store.ErrInvalid
	// ErrUnknownVertex means that a key is no vertex as of the last update.
	ErrUnknownVertex = store.ErrUnknownVertex
	// ErrNotMigrated means that [Client.CreateDatabaseTables] has to run first.
	ErrNotMigrated = store.ErrNotMigrated
	// ErrNewerSchema means that a later release has migrated the schema, and has to update it.
	ErrNewerSchema = store.ErrNewerSchema
	// ErrBusy means that another update is running, and [Options.NoWait] is set.
	ErrBusy = store.ErrBusy
	// ErrReadOnly means that the server is a standby, or that the transaction is read-only.
	ErrReadOnly = store.ErrReadOnly
	// ErrInDoubt means that an update or an import got no answer to its COMMIT. All of it has taken
	// effect or none. An update can simply be run again, and so can an import that does not add.
	ErrInDoubt = store.ErrInDoubt
	// ErrWouldDiscard means that a change of settings needs [Options.Discard].
	ErrWouldDiscard = errors.New("the change would discard stored data")
	// ErrWouldGrow means that a change of settings needs [Options.Discard] too: it multiplies the
	// size of a large graph.
	ErrWouldGrow = errors.New("the change would multiply the stored size")
	// ErrUnsettled means that a worker of a distributed schema is down, or holds a part of the last
	// update that could not be recovered. Nothing was changed; try again later.
	ErrUnsettled = store.ErrUnsettled
	// ErrCollision means that an import has a key whose 64-bit hash is that of another key.
	ErrCollision = engine.ErrCollision
	// ErrDamaged means that a private table holds what rrwd never wrote.
	ErrDamaged = store.ErrDamaged
)
