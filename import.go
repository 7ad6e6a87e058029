package rrwd

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/internal/engine/graph"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/replay"
	"github.com/rrwd/rrwd/store/crowdstore"
)

// Repeats says how the weights of an edge that an import names several times are combined.
type Repeats string

// The ways to combine repeats.
const (
	SumRepeats Repeats = "sum"
	LastRepeat Repeats = "last"
	MaxRepeat  Repeats = "max"
)

// ImportOptions configure an import. With the zero value, the sum of an edge's rows sets its
// weight and the rest of the graph stays, so importing the same edges twice is harmless.
type ImportOptions struct {
	// Repeats defaults to [SumRepeats]. Like Add, it is for edges only.
	Repeats Repeats
	// Add adds to the stored weights instead of setting them.
	Add bool
	// Replace drops the stored graph and the queue, in the same transaction.
	Replace bool
	// Queue only queues the rows, for a later update.
	Queue bool
	// KeepClock keeps the import from changing the setting clock, as it would for timed data in an
	// empty schema.
	KeepClock bool
	// Settings, if set, changes the settings first, in the same transaction.
	Settings func(*Settings) error
}

// Validate reports options that no import could follow.
func (o ImportOptions) Validate() error {
	if _, known := graph.ParseRepeats(string(cmp.Or(o.Repeats, SumRepeats))); !known {
		return fault.Invalid("repeats must be sum, last or max, not %q", o.Repeats)
	}
	if o.Queue && o.Replace {
		return fault.Invalid("an import that replaces the graph cannot be queued")
	}
	return nil
}

// ImportCounts says what became of the rows of an import.
type ImportCounts struct {
	Rows int64 `json:"rows"` // each is in one of the next five counts

	Edges      int64 `json:"edges"`      // distinct pairs with a weight
	Items      int64 `json:"items"`      // that joined a basket
	Repeats    int64 `json:"repeats"`    // further rows for a pair, or for an item that its basket had
	SelfLoops  int64 `json:"self_loops"` // which add only their vertex
	Weightless int64 `json:"weightless"` // distinct pairs with weight 0, which means no edge

	Baskets int64 `json:"baskets"` // that the rows name
	Sampled int64 `json:"sampled"` // of those, the ones with more items than max_basket
	Expired int64 `json:"expired"` // of those, the ones that were older than max_age already
}

// Add adds the counts of some more rows.
func (c *ImportCounts) Add(more ImportCounts) { (*graph.ImportCounts)(c).Add(graph.ImportCounts(more)) }

// An ImportReport says what an import read, and what its update did.
type ImportReport struct {
	Read ImportCounts `json:"read"`
	Report
	Settings Settings `json:"settings"` // that it was read under
}

// Import applies the queue and then edges, and updates the clusters, all in one transaction. If
// edges yields an error or a bad edge, nothing changes. Any number of edges fits the memory budget.
func (c *Client) Import(ctx context.Context, edges iter.Seq2[Edge, error], options ImportOptions) (ImportReport, error) {
	repeats, _ := graph.ParseRepeats(string(options.Repeats))
	rows := validated(edges, Edge.Validate, func(e Edge) graph.Edge { return graph.Edge(e) })
	job := options.job()
	job.Graph = &graph.Import{Edges: rows, Repeats: repeats, Add: options.Add, Replace: options.Replace}
	return c.load(ctx, job, options)
}

// ImportBaskets is [Client.Import] for baskets. The items of a basket may come in any order, and
// one without a time gets that of the schema's clock.
func (c *Client) ImportBaskets(ctx context.Context, items iter.Seq2[BasketItem, error], options ImportOptions) (ImportReport, error) {
	return c.load(ctx, options.basketJob(items), options)
}

// ImportMessages is [Client.Import] for messages. They may come in any order, and are applied oldest
// first. One without a time gets the newest before it, or if none has a time, that of the schema's clock.
// Replace drops the crowds and their history, and the graph if their hashtags feed it. If anything else
// has added to that graph, this needs [Options.Discard].
func (c *Client) ImportMessages(ctx context.Context, messages iter.Seq2[Message, error], options ImportOptions) (ImportReport, error) {
	var read int64
	job := options.messageJob(messages, &read)
	job.Messages = replay.InOrder(ctx, job.Messages, c.engine.Resources)
	report, err := c.load(ctx, job, options)
	if err == nil {
		report.Read.Rows = read
	}
	return report, err
}

// messageJob returns a job that counts its messages in read.
func (o ImportOptions) messageJob(messages iter.Seq2[Message, error], read *int64) engine.Job {
	var newest time.Time
	validate := func(m Message) error {
		if *read > 0 && newest.IsZero() && !m.At.IsZero() { // the first ones would have moved the clock to today
			return fault.Invalid("this message has a time, but the first has none")
		}
		return m.Validate()
	}
	job := o.job()
	job.ReplaceMessages = o.Replace
	job.Messages = validated(messages, validate, func(m Message) crowdstore.Message {
		*read++
		if m.At.IsZero() {
			m.At = newest
		} else if m.At.After(newest) {
			newest = m.At
		}
		return m.cleaned()
	})
	return job
}

func (o ImportOptions) job() engine.Job {
	return engine.Job{Settings: privateChange(o.Settings), KeepClock: o.KeepClock}
}

func (o ImportOptions) basketJob(items iter.Seq2[BasketItem, error]) engine.Job {
	rows := validated(items, BasketItem.Validate, func(item BasketItem) graph.Item {
		return graph.Item{Basket: item.Basket, Item: item.Item, At: item.At, Weight: int32(item.Weight)}
	})
	job := o.job()
	job.Graph = &graph.Import{Items: rows, Replace: o.Replace, ChoosesClock: !o.KeepClock}
	return job
}

// load runs a job that imports, or only queues its rows.
func (c *Client) load(ctx context.Context, job engine.Job, options ImportOptions) (ImportReport, error) {
	if err := options.Validate(); err != nil {
		return ImportReport{}, err
	}
	started, run := time.Now(), c.engine.Run
	if options.Queue {
		run = c.engine.Queue
	}
	result, err := run(ctx, job)
	if err != nil {
		return ImportReport{}, err
	}
	return importReport(result, started), nil
}

func importReport(result engine.Result, started time.Time) ImportReport {
	return ImportReport{ImportCounts(result.Imported), report(result, started), publicSettings(result.State.Settings)}
}

// MinReplayStep is the shortest step of a replay.
const MinReplayStep = time.Second

// A ReplayReport adds up the updates of a replay.
type ReplayReport struct {
	ImportReport
	ReplaySteps
}

// ReplaySteps says how far a replay went.
type ReplaySteps struct {
	Updates int64     `json:"updates"`
	From    time.Time `json:"from"` // the schema's clock at the first update
	To      time.Time `json:"to"`   // and at the last
	Late    int       `json:"late"` // steps that the clock had passed, whose rows went into the first update
}

// ReplayBaskets is [Client.ImportBaskets] with one update for each step of the items' own time,
// whatever their order. It puts the schema on the events clock, and sets that to the end of each
// step, or for the last to the newest item. A step without items has an update only if baskets expire.
//
// All items are read and checked before anything is loaded. After that each update is a transaction
// of its own, and the same call resumes a replay that was stopped, unless it replaces the graph.
func (c *Client) ReplayBaskets(ctx context.Context, items iter.Seq2[BasketItem, error], step time.Duration, options ImportOptions) (ReplayReport, error) {
	return c.replay(ctx, options.basketJob(items), step, options)
}

// ReplayMessages is to [Client.ImportMessages] what [Client.ReplayBaskets] is to ImportBaskets. The crowds
// are those of an import, and with the setting hashtags the feed also gets the history of the tags.
// When a replay is resumed, messages that are still active count twice unless they have ids.
func (c *Client) ReplayMessages(ctx context.Context, messages iter.Seq2[Message, error], step time.Duration, options ImportOptions) (ReplayReport, error) {
	var read int64
	report, err := c.replay(ctx, options.messageJob(messages, &read), step, options)
	if err == nil {
		report.Read.Rows = read
	}
	return report, err
}

func (c *Client) replay(ctx context.Context, job engine.Job, step time.Duration, options ImportOptions) (ReplayReport, error) {
	if step < MinReplayStep || options.Queue {
		return ReplayReport{}, fault.Invalid("a replay takes steps of %s or more, and cannot be queued", MinReplayStep)
	}
	if err := options.Validate(); err != nil {
		return ReplayReport{}, err
	}
	started := time.Now()
	done, err := replay.Run(ctx, c.engine, job, step)
	return ReplayReport{importReport(done.Result, started), ReplaySteps(done.Steps)}, err
}
