package store

import (
	"cmp"
	"fmt"
	"time"

	"github.com/rrwd/rrwd/rrw"
)

// Settings are the options that live in a schema.
type Settings struct {
	// Walks is the number of walks that start at each vertex, from 1 to 1,000.
	Walks int `json:"walks"`
	// Seed chooses which walks are taken.
	Seed int64 `json:"seed"`
	// Directed says that an edge leads only from its source to its target.
	Directed bool `json:"directed"`
	// MinLevel is the level of the clusters view and the default of same_cluster, from 0 to 10.
	MinLevel int `json:"min_level"`
	// Similarity is what walks climb.
	Similarity Similarity `json:"similarity"`
	// MaxBasket is the most items of one basket whose pairs count, from 2 to 5,000.
	MaxBasket int `json:"max_basket"`

	// Clock is what ages are measured by.
	Clock Clock `json:"clock"`
	// AutoClock lets rrwd set Clock: to events for imported history, and to wall once events are
	// live. Changing Clock turns it off.
	AutoClock bool `json:"auto_clock"`
	// MaxAge is the age at which a basket leaves the graph.
	MaxAge Duration `json:"max_age"`
	// KeepChanges is how long cluster_changes keeps a row.
	KeepChanges Duration `json:"keep_changes"`

	CommunitySettings
	CrowdSettings
}

// A Similarity is a way to turn weights into what walks climb.
type Similarity string

// The similarities.
const (
	ByWeight Similarity = "weight" // the weights as given
	ByCosine Similarity = "cosine" // divided by the root of each end's total weight
)

// A Clock says what time it is for a schema.
type Clock string

// The clocks.
const (
	WallClock  Clock = "wall"
	EventClock Clock = "events" // the time of the newest event applied
)

// DefaultSettings returns the settings of a new schema.
func DefaultSettings() Settings {
	return Settings{
		Walks: 10, Seed: 1, MinLevel: 5, Similarity: ByWeight, MaxBasket: 500,
		Clock: WallClock, AutoClock: true, KeepChanges: Duration(30 * 24 * time.Hour),
		CommunitySettings: CommunitySettings{Resolution: 1},
		CrowdSettings:     defaultCrowdSettings(),
	}
}

func (s *Settings) fields() []settingField {
	clock := "wall or events, as you set it; auto lets rrwd choose"
	if s.AutoClock {
		clock = "wall, or events for imported history; rrwd chooses until you set it"
	}
	return append([]settingField{
		{"walks", &s.Walks, "walks from each vertex"},
		{"seed", &s.Seed, "chooses the walks"},
		{"directed", &s.Directed, "whether an edge leads one way only"},
		{"min_level", &s.MinLevel, "level of the clusters view, 0 to 10; higher is tighter"},
		{"similarity", &s.Similarity, "weight, or cosine to keep popular vertices from drawing all walks"},
		{"max_basket", &s.MaxBasket, "the most items of one basket that count"},
		{"clock", &s.Clock, clock},
		{"max_age", &s.MaxAge, "age at which a basket leaves the graph"},
		{"keep_changes", &s.KeepChanges, "how long cluster_changes keeps a row"},
		{"communities", &s.Communities, "whether updates keep the communities fresh"},
		{"resolution", &s.Resolution, "higher gives more and smaller communities"},
	}, s.crowdFields()...)
}

// Validate reports a setting that is out of its range.
func (s *Settings) Validate() error {
	const (
		maxWalks  = 1000 // keeps a walk's number within ten bits, and the steps of a vertex's walks within two bytes
		maxBasket = 5000 // which is 12 million pairs
	)
	return cmp.Or(
		require(s.Walks >= 1 && s.Walks <= maxWalks, "walks must be 1 to %d, not %d", maxWalks, s.Walks),
		ValidateLevel(s.MinLevel),
		require(s.Similarity == ByWeight || s.Similarity == ByCosine, "similarity must be weight or cosine, not %q", s.Similarity),
		require(s.MaxBasket >= 2 && s.MaxBasket <= maxBasket, "max_basket must be 2 to %d, not %d", maxBasket, s.MaxBasket),
		require(s.Clock == WallClock || s.Clock == EventClock, "clock must be auto, wall or events, not %q", s.Clock),
		require(s.MaxAge >= 0 && s.KeepChanges >= 0, "max_age and keep_changes must not be negative"),
		s.validateCommunities(),
		s.validateCrowds(),
	)
}

// ValidateLevel reports a level that is out of range.
func ValidateLevel(level int) error {
	return require(level >= 0 && level <= rrw.Levels, "min_level must be 0 to %d, not %d", rrw.Levels, level)
}

func require(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// SameWalks reports whether other settings give the same walks and clusters.
func SameWalks(a, b Settings) bool { return a.shape() == b.shape() }

// shape is the settings that walks and clusters depend on.
func (s *Settings) shape() [6]any {
	return [...]any{s.Walks, s.Seed, s.Directed, s.MinLevel, s.Similarity, s.MaxBasket}
}

// WalkedEdges returns the tables of the weights that walks follow.
func (s *Settings) WalkedEdges() (outgoing, incoming Table) {
	if s.Similarity == ByCosine {
		return Similar, SimilarIncoming
	}
	return Edges, Incoming
}
