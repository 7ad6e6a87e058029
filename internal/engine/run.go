// Package engine gives the order of an update, and the rules for changing settings and for replacing
// data. The stages of an update are in the packages below it, and none of those knows another.
package engine

import (
	"context"
	"iter"
	"time"

	"github.com/rrwd/rrwd/internal/clock"
	"github.com/rrwd/rrwd/internal/engine/alerts"
	"github.com/rrwd/rrwd/internal/engine/communities"
	"github.com/rrwd/rrwd/internal/engine/crowds"
	"github.com/rrwd/rrwd/internal/engine/graph"
	"github.com/rrwd/rrwd/internal/engine/ranking"
	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/settings"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/crowdstore"
	"github.com/rrwd/rrwd/store/followstore"
	"github.com/rrwd/rrwd/store/graphstore"
)

// An Engine runs all work that needs a transaction of its own on one schema.
type Engine struct {
	DB        *store.DB
	Resources work.Resources
	Wait      store.Wait
	// Discard allows changes that drop stored data, or multiply its size.
	Discard bool
	// Warn, if set, is told why earlier updates may not have finished.
	Warn func(message string)
}

// A Job says what an update does besides applying the queue. The zero value is a plain update.
type Job struct {
	// Settings, if set, changes the settings first.
	Settings func(*settings.Settings) error
	// Rebuild computes every walk anew.
	Rebuild bool
	// PassMemory, if set, leaves a pass over communities that fits in it to [Engine.PassBesideUpdates].
	PassMemory int64

	// A job imports edges or baskets, or messages, or nothing.
	Graph    *graph.Import
	Messages iter.Seq2[crowdstore.Message, error]
	// ReplaceMessages drops all that came of earlier messages.
	ReplaceMessages bool
	// KeepClock keeps the import from changing the setting clock.
	KeepClock bool
	// ReplayUntil, if set, puts the schema on the events clock, and moves that to this time.
	ReplayUntil time.Time
}

func (job Job) replacesGraph() bool { return job.Graph != nil && job.Graph.Replace }

// Replaces reports whether the job drops the graph or the messages first.
func (job Job) Replaces() bool { return job.replacesGraph() || job.ReplaceMessages }

// A Result says what an update did, and the state that it left.
type Result struct {
	graph.Result
	Crowds crowds.Counts
	State  store.State
	// Loaded says that the whole followed table was read. Indexed says that one of its baskets or pairs can be
	// read without a scan.
	Loaded, Indexed bool
	LoadedLabels    bool // the whole followed table of labels was read
	LoadedMessages  bool // likewise that of messages
	Communities     communities.Outcome
}

// update is the order of one update. It runs with the schema's lock held, and all of it commits or none.
func (e *Engine) update(ctx context.Context, tx *store.Tx, state store.State, job Job) (result Result, err error) {
	tx.WriteBehind = int(e.Resources.Memory / 8)

	// 1. Drop the messages that the job replaces, and change the settings.
	messageTable, err := openFollowedMessages(ctx, tx, job)
	if err != nil {
		return result, err
	}
	if job.ReplaceMessages || messageTable != nil && messageTable.Replaces {
		if state, err = e.dropMessages(ctx, tx, state, job.KeepClock); err != nil {
			return result, err
		}
	}
	if state.Settings, err = e.changeSettings(ctx, tx, state, job.Settings, job.replacesGraph()); err != nil {
		return result, err
	}

	// 2. Set up the clock. The stages below pass it the time of each event.
	clock, err := guardedClock(ctx, tx, state)
	if err != nil {
		return result, err
	}
	if job.Messages != nil && !job.ReplayUntil.IsZero() {
		clock.Reach(job.ReplayUntil) // before the messages, which are dated no later than the clock
	}

	// 3. Queue what was written to the followed table, or make all of it the import.
	graphJob, followed, err := addFollowedTable(ctx, tx, state, graph.Job{Rebuild: job.Rebuild, Import: job.Graph})
	if err != nil {
		return result, err
	}
	if followed.directed != nil {
		state.Settings.Directed = *followed.directed
	}
	result.Loaded, result.Indexed = followed.loads, followed.indexed

	// 4. Take the messages, with those of a followed table. Their hashtags join the queue as baskets, and the rules of alerts watch what comes of them.
	if result.LoadedMessages, err = queueFollowedMessages(ctx, tx, state, clock, messageTable); err != nil {
		return result, err
	}
	watcher, err := alerts.Start(ctx, tx, state)
	if err != nil {
		return result, err
	}
	messages, err := crowds.Start(ctx, tx, state, clock, e.Resources, messageImport(job, state), watcher)
	if err != nil {
		return result, err
	}

	// 5. Apply the queue and the import to the graph, and repair its walks and clusters.
	replaces := graphJob.Import != nil && graphJob.Import.Replace
	startsOver := replaces && !graphJob.Import.Reload
	if err := setClockForImport(clock, job, startsOver, messages.HasMessages()); err != nil {
		return result, err
	}
	if result.Result, err = graph.Update(ctx, tx, state, clock, e.Resources, graphJob); err != nil {
		return result, err
	}
	state = afterGraph(state, clock, result.Result, startsOver)

	// 6. Rank the items whose baskets have changed.
	if result.ChangedBaskets > 0 || result.AllBaskets {
		if err := ranking.Update(ctx, tx, state, e.Resources, result.ChangedItems, result.AllBaskets); err != nil {
			return result, err
		}
	}

	// 7. Place new vertices in communities, or find those anew.
	churn := communities.Churn{Changes: result.ChangedEnds / 2, Moved: result.Moved, Replaced: replaces}
	if result.Communities, err = communities.Update(ctx, tx, state, e.Resources, churn, job.PassMemory); err != nil {
		return result, err
	}

	// 8. Take the snapshots of crowds that have fallen due, and raise the alerts.
	if err := messages.Finish(ctx); err != nil {
		return result, err
	}
	if err := watcher.Finish(ctx, state, result.ChangedBaskets, startsOver); err != nil {
		return result, err
	}

	// 9. Apply the followed table of labels. This comes late, since it locks that table until the update ends.
	if result.LoadedLabels, err = followstore.UpdateLabels(ctx, tx); err != nil {
		return result, err
	}

	// 10. Log the update, drop what the feed keeps no longer, and store the state.
	if result.LoadedMessages {
		messages.TooLate = 0
	}
	if result.Loaded || result.LoadedMessages {
		result.Late = 0 // a table's old rows are read at every load, and have not just come
	}
	if err := logUpdate(tx, state, result); err != nil {
		return result, err
	}
	result.Changes, result.Crowds, result.State = result.Changes+messages.Taken(), messages.Counts, state
	return result, store.FinishUpdate(tx, state, result.Late, result.Crowds.TooLate)
}

func messageImport(job Job, state store.State) *crowds.Import {
	if job.Messages == nil {
		return nil
	}
	return &crowds.Import{Messages: job.Messages, ChoosesClock: !job.KeepClock && state.Vertices == 0}
}

// afterGraph returns the state after the graph's stage, which has applied the settings.
func afterGraph(state store.State, clock *clock.Clock, result graph.Result, startedOver bool) store.State {
	state.SetClock(clock)
	state.Built, state.Size, state.Input = new(state.Settings), result.Size, result.Input
	state.HasHashtags = state.HasHashtags && !startedOver || result.FromHashtags
	state.HasOtherInput = state.HasOtherInput || result.FromOtherInput
	return state
}

// logUpdate gives the update a row in the feed if it has changed the graph, and drops old rows.
func logUpdate(tx *store.Tx, state store.State, result Result) error {
	entry := graphstore.LogEntry{
		ID: state.UpdateID, At: state.Clock().Now(), Rebuild: !result.Continues, Changes: result.Changes + result.Imported.Rows, Walks: result.Walks,
	}
	if entry.Rebuild || result.Loaded || entry.Changes+result.Expired > 0 {
		if err := graphstore.LogUpdate(tx, entry); err != nil {
			return err
		}
	}
	return graphstore.PruneFeed(tx, feedCutoff(state))
}
