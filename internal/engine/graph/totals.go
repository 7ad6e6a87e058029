package graph

import (
	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// Totals count what a phase has done. Those of an update are the sum of its phases'.
type Totals struct {
	Changes     int64 // taken from the queue and applied
	Rejected    int64
	Expired     int64 // baskets
	Late        int64 // expired baskets that were too old when they arrived
	Walks       int64 // that changed, or all of them in a rebuild
	LongestWalk int   // in steps, among those
	Imported    ImportCounts
	Growth      store.Size
	// FromHashtags says that messages added to the graph, and FromOtherInput that anything else did.
	FromHashtags, FromOtherInput bool

	// ChangedEnds counts two for each edge or vertex that changed.
	ChangedEnds int64
	// Moved are the vertices that came or went, got their first edge or lost their last. They are
	// listed only under the setting communities, which has to place them anew.
	Moved []rrw.ID

	// ChangedBaskets counts those that came, went or changed. ChangedItems are all of their items,
	// unless the update went through every basket.
	ChangedBaskets int64
	ChangedItems   []rrw.ID

	checksums edgeChecksums // only when verifying
}

// Add adds the totals of some more work.
func (t *Totals) Add(more Totals) {
	t.Changes += more.Changes
	t.Rejected += more.Rejected
	t.Expired += more.Expired
	t.Late += more.Late
	t.Walks += more.Walks
	t.LongestWalk = max(t.LongestWalk, more.LongestWalk)
	t.Imported.Add(more.Imported)
	t.Growth.Vertices += more.Growth.Vertices
	t.Growth.Edges += more.Growth.Edges
	t.Growth.Baskets += more.Growth.Baskets
	t.FromHashtags = t.FromHashtags || more.FromHashtags
	t.FromOtherInput = t.FromOtherInput || more.FromOtherInput
	t.ChangedBaskets += more.ChangedBaskets
	t.ChangedItems = append(t.ChangedItems, more.ChangedItems...)
	t.ChangedEnds += more.ChangedEnds
	t.Moved = append(t.Moved, more.Moved...)
	t.checksums.forward += more.checksums.forward
	t.checksums.backward += more.checksums.backward
}

// A tally is the totals of a phase while its workers add to them.
type tally struct{ work.Shared[Totals] }

func (t *tally) add(more Totals) { t.Change(func(all *Totals) { all.Add(more) }) }

// ImportCounts says what became of the rows of an import. The root package describes its fields.
type ImportCounts struct {
	Rows, Edges, Items, Repeats, SelfLoops, Weightless int64
	Baskets, Sampled, Expired                          int64
}

// Add adds the counts of some more rows.
func (c *ImportCounts) Add(more ImportCounts) {
	*c = ImportCounts{
		c.Rows + more.Rows, c.Edges + more.Edges, c.Items + more.Items, c.Repeats + more.Repeats,
		c.SelfLoops + more.SelfLoops, c.Weightless + more.Weightless,
		c.Baskets + more.Baskets, c.Sampled + more.Sampled, c.Expired + more.Expired,
	}
}
