package rrwd

import "github.com/rrwd/rrwd/internal/fault"

// Errors to test for with [errors.Is].
var (
	// ErrInvalid marks a key, weight, level, option or setting that is refused.
	ErrInvalid = errInvalid()
	// ErrUnknownVertex means that a key is no vertex as of the last update.
	ErrUnknownVertex = errUnknownVertex()
	// ErrNotMigrated means that [Client.CreateDatabaseTables] has to run first.
	ErrNotMigrated = errNotMigrated()
	// ErrNewerSchema means that a later release has migrated the schema, and has to update it.
	ErrNewerSchema = errNewerSchema()
	// ErrBusy means that another update is running, and [Options.NoWait] is set.
	ErrBusy = errBusy()
	// ErrReadOnly means that the server is a standby, or that the transaction is read-only.
	ErrReadOnly = errReadOnly()
	// ErrInDoubt means that an update or an import got no answer to its COMMIT. All of it has taken
	// effect or none. An update can simply be run again, and so can an import that does not add.
	ErrInDoubt = errInDoubt()
	// ErrWouldDiscard means that a change drops stored data, and so needs [Options.Discard].
	ErrWouldDiscard = errWouldDiscard()
	// ErrWouldGrow means that a change of settings multiplies the size of a large graph, and so
	// needs [Options.Discard] too.
	ErrWouldGrow = errWouldGrow()
	// ErrUnsettled means that a worker of a distributed schema is down, or holds a part of the last
	// update that could not be recovered. Nothing was changed; try again later.
	ErrUnsettled = errUnsettled()
	// ErrCollision means that an import has a key whose 64-bit hash is that of another key.
	ErrCollision = errCollision()
	// ErrDamaged means that a private table holds what rrwd never wrote.
	ErrDamaged = errDamaged()
	// ErrMemory means that [Options.Memory] is under the 256 bytes a vertex that communities and
	// components need.
	ErrMemory = errMemory()
	// ErrFeedOff means that the setting feed was off at the last update, so there are no changes to read.
	ErrFeedOff = errFeedOff()
	// ErrNotEmpty means that [Client.Follow] needs [FollowOptions.Replace].
	ErrNotEmpty = errNotEmpty()
	// ErrTableBusy means that triggers could not be changed without holding up the table's writers.
	ErrTableBusy = errTableBusy()
	// ErrFollowBroken means that the followed table, or its triggers, are gone or switched off, or
	// that another table has taken its name. Updates fail until that is mended, as the error says.
	ErrFollowBroken = errFollowBroken()
)

// As in package io/fs, these keep the name of a private package out of the documentation.

func errInvalid() error       { return fault.ErrInvalid }
func errUnknownVertex() error { return fault.ErrUnknownVertex }
func errNotMigrated() error   { return fault.ErrNotMigrated }
func errNewerSchema() error   { return fault.ErrNewerSchema }
func errBusy() error          { return fault.ErrBusy }
func errReadOnly() error      { return fault.ErrReadOnly }
func errInDoubt() error       { return fault.ErrInDoubt }
func errWouldDiscard() error  { return fault.ErrWouldDiscard }
func errWouldGrow() error     { return fault.ErrWouldGrow }
func errUnsettled() error     { return fault.ErrUnsettled }
func errCollision() error     { return fault.ErrCollision }
func errDamaged() error       { return fault.ErrDamaged }
func errMemory() error        { return fault.ErrMemory }
func errFeedOff() error       { return fault.ErrFeedOff }
func errNotEmpty() error      { return fault.ErrNotEmpty }
func errTableBusy() error     { return fault.ErrTableBusy }
func errFollowBroken() error  { return fault.ErrFollowBroken }
