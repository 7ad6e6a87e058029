package followstore

import (
	"context"
	"time"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/sql"
	"github.com/rrwd/rrwd/store"
)

// A MessageDefinition says where messages are. The root package's FollowedMessages describes its fields.
type MessageDefinition struct {
	Table  string `json:"table"`
	ID     string `json:"id"`
	Author string `json:"author"`
	Text   string `json:"text"`
	Time   string `json:"time"`
	Where  string `json:"where,omitempty"`
}

// Validate reports a missing column.
func (d MessageDefinition) Validate() error {
	return fault.Require(d.ID != "" && d.Author != "" && d.Text != "" && d.Time != "", "name the columns id, author, text and time")
}

// MessageDDL returns the statements that make the graph follow a table of messages. Unless replace is set,
// they fail if it has other messages.
func MessageDDL(ctx context.Context, db *store.DB, d MessageDefinition, replace bool) (Script, error) {
	if err := d.Validate(); err != nil {
		return Script{}, err
	}
	p := &plan{Where: d.Where}
	err := withCatalog(ctx, db, func(c catalog) error {
		t, err := c.findMain(ctx, p, d.Table)
		if err != nil {
			return err
		}
		var failed [4]error
		p.Source, failed[0] = t.column(d.ID)
		p.Target, failed[1] = c.anyColumn(ctx, p, d.Author)
		p.Text, failed[2] = c.anyColumn(ctx, p, d.Text)
		p.Time, failed[3] = c.anyColumn(ctx, p, d.Time, timeTypes...)
		if err := fault.First(failed[:]...); err != nil {
			return err
		}
		p.Main.Keys = []string{p.Source.Name}
		return fault.First(c.checkUnique(ctx, t, p.Source), c.checkCondition(ctx, p))
	})
	if err != nil {
		return Script{}, err
	}
	return p.script(db, queries.FollowMessageDDL, messageObjects, d, replace), nil
}

// StartMessages runs the statements of [MessageDDL], and checks that updates can read the table.
func StartMessages(ctx context.Context, tx *store.Tx, ddl string) error {
	return start(ctx, tx, ddl, messageObjects)
}

// A MessageFollower keeps one update in step with the followed table of messages.
type MessageFollower struct {
	MessageDefinition
	watch
	// Replaces says that the messages which the schema holds must be dropped before the table is loaded.
	Replaces bool

	hasParents, noted bool
}

// OpenMessages returns nil if the graph follows no table of messages.
func OpenMessages(ctx context.Context, tx *store.Tx) (*MessageFollower, error) {
	f := &MessageFollower{watch: watch{reader: reader{tx}, objects: messageObjects}}
	found, err := store.Scan(ctx, tx, queries.FollowMessageState, nil, &f.MessageDefinition, &f.Name, &f.fingerprints, &f.Replaces, &f.hasParents, &f.noted)
	if !found || err != nil {
		return nil, err
	}
	f.givenName = f.Table
	return f, nil
}

// Queue queues a removal for each message whose row has changed or gone, and then the changed rows, oldest first.
// It reports whether it read the whole table.
func (f *MessageFollower) Queue(ctx context.Context, state store.State) (loaded bool, err error) {
	if err := f.Check(ctx); err != nil {
		return false, err
	}
	resend := needsAllMessages(state)
	loaded = resend || f.Replaces || f.missedWrites()
	if !loaded && !f.noted {
		return false, f.remember(ctx, fingerprintsOf(f.parts))
	}
	if !loaded && f.hasParents {
		if err := f.write(ctx, false, queries.FollowNoteChildren.On(f.objects)); err != nil {
			return false, err
		}
	}
	err = f.withChanges(queries.FollowMessageTake, loaded, resend, func(take sql.Query) error { return f.write(ctx, loaded, take) })
	if err != nil {
		return false, err
	}
	return loaded, f.rememberAfterReading(ctx)
}

// needsAllMessages reports whether the settings now keep more of the messages than they did. A resend changes nothing else.
func needsAllMessages(state store.State) bool {
	was, is := state.Built, state.Settings
	return was != nil && (is.ActiveFor > was.ActiveFor || is.Hashtags && (!was.Hashtags || revivesBaskets(state)))
}

// withChanges runs a query that compares rows with their copies. If the user's condition may have made that fail,
// it runs the query again with the condition tried on each row apart.
func (f *MessageFollower) withChanges(query sql.Query, load, resend bool, run func(sql.Query) error) error {
	try := func(guarded bool) error {
		data := map[string]any{"Load": load, "Resend": resend, "Guarded": guarded, "Parents": f.hasParents, "MaxText": crowd.MaxTextBytes}
		data["Changes"] = render(queries.FollowMessageChanges, data)
		return run(render(query, data))
	}
	if err := try(false); f.Where == "" || !mayBeTheCondition(err) {
		return err
	}
	return try(true)
}

// OldestQueuedMessage returns the time of the oldest message in the queue, or the zero time.
func OldestQueuedMessage(ctx context.Context, tx *store.Tx) (at time.Time, err error) {
	_, err = store.Scan(ctx, tx, queries.FollowMessageOldest, nil, &at)
	return at, err
}

// ForgetMessages makes the next update load any followed table of messages, once the schema's messages are dropped.
func ForgetMessages(ctx context.Context, tx *store.Tx) error {
	return store.Exec(ctx, tx, queries.FollowMessageForget)
}

// CountMessages returns how many rows of the followed table are messages, and how many are unusable.
func CountMessages(ctx context.Context, db *store.DB) (messages, unusable int64, err error) {
	_, err = store.Scan(ctx, db, queries.FollowMessageCount, nil, &messages, &unusable)
	return messages, unusable, err
}

// compareMessages says how the messages that were applied differ from their table, apart from what waits for the next update.
func compareMessages(ctx context.Context, tx *store.Tx) ([]string, error) {
	f, err := OpenMessages(ctx, tx)
	if f == nil || err != nil {
		return nil, err
	}
	return f.compare(ctx, "messages", func() (differing int64, err error) {
		err = f.withChanges(queries.FollowMessageDifferences, true, false, func(count sql.Query) (err error) {
			differing, err = f.count(ctx, count)
			return err
		})
		return differing, err
	})
}
