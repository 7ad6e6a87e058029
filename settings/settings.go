// Package settings defines the options that live in a schema. One table gives each its name,
// default, check and help, and says whether a change makes the next update rebuild.
//
// Applications use the root package's Settings, which has the same fields and describes them.
package settings

import (
	"encoding/json"
	"time"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/rrw"
)

// Settings holds a value for each row of the table.
type Settings struct {
	Walks       int      `json:"walks"`
	Seed        int64    `json:"seed"`
	Directed    bool     `json:"directed"`
	MinLevel    int      `json:"min_level"`
	Similarity  string   `json:"similarity"`
	MaxBasket   int      `json:"max_basket"`
	Clock       string   `json:"clock"`
	AutoClock   bool     `json:"auto_clock"` // has no row in the table; clock=auto turns it on
	MaxAge      Duration `json:"max_age"`
	KeepChanges Duration `json:"keep_changes"`
	Feed        bool     `json:"feed"`

	Communities bool    `json:"communities"`
	Resolution  float64 `json:"resolution"`

	CrowdMethod     string   `json:"crowd_method"`
	CrowdSimilarity float64  `json:"crowd_similarity"`
	SnapshotEvery   Duration `json:"snapshot_every"`
	KeepSnapshots   Duration `json:"keep_snapshots"`
	ActiveFor       Duration `json:"active_for"`
	Keywords        string   `json:"keywords"`
	StopWords       string   `json:"stop_words"`
	Hashtags        bool     `json:"hashtags"`
	KeepTexts       bool     `json:"keep_texts"`
	ProfileHalfLife Duration `json:"profile_half_life"`
	TermHalfLife    Duration `json:"term_half_life"`
	KeyTerms        int      `json:"key_terms"`
	RawCounts       bool     `json:"raw_counts"`
	SignatureBits   int      `json:"signature_bits"`
	PrefixTrees     int      `json:"prefix_trees"`

	AlertSize int `json:"alert_size"`
}

// The values of similarity and of clock.
const (
	ByWeight   = "weight"
	ByCosine   = "cosine"
	WallClock  = "wall"
	EventClock = "events"
	autoClock  = "auto"
)

const (
	// maxWalks keeps a walk's number within ten bits, and the steps of a vertex's walks within two bytes.
	maxWalks = 1000
	// maxBasket items make 12 million pairs.
	maxBasket = 5000
	// maxSnapshots is the most snapshots that one message can be in.
	maxSnapshots = 10_000

	minute = Duration(time.Minute)
	hour   = 60 * minute
	day    = 24 * hour
)

// table returns every setting, bound to the fields of s.
func (s *Settings) table() []row {
	clockHelp := "wall or events, as you set it; auto lets rrwd choose"
	if s.AutoClock {
		clockHelp = "wall, or events for imported history; rrwd chooses until you set it"
	}
	return []row{
		rebuilding(define("walks", &s.Walks, 10, between(1, maxWalks), "walks from each vertex")),
		rebuilding(define("seed", &s.Seed, 1, nil, "chooses the walks")),
		rebuilding(define("directed", &s.Directed, false, nil, "whether an edge leads one way only")),
		rebuilding(define("min_level", &s.MinLevel, 5, between(0, rrw.Levels), "level of the clusters view, 0 to 10; higher is tighter")),
		rebuilding(define("similarity", &s.Similarity, ByWeight, oneOf(ByWeight, ByCosine),
			"weight, or cosine to keep popular vertices from drawing all walks")),
		rebuilding(define("max_basket", &s.MaxBasket, 500, between(2, maxBasket), "the most items of one basket that count")),
		define("clock", &s.Clock, WallClock, oneOf(WallClock, EventClock), clockHelp),
		define("max_age", &s.MaxAge, 0, offOrAtLeast(1), "age at which a basket leaves the graph"),
		define("keep_changes", &s.KeepChanges, 30*day, offOrAtLeast(1), "how long cluster_changes keeps a row; off is for ever"),
		define("feed", &s.Feed, true, nil, "whether updates log what they change in clusters"),

		define("communities", &s.Communities, false, nil, "whether updates keep the communities fresh"),
		define("resolution", &s.Resolution, 1, between(0.001, 1000), "higher gives more and smaller communities"),

		define("crowd_method", &s.CrowdMethod, string(crowd.Nearest), oneOf(string(crowd.Nearest), string(crowd.CDA), string(crowd.Exact)),
			"how authors are grouped: nearest, cda or exact"),
		define("crowd_similarity", &s.CrowdSimilarity, 0, between(0.0, 1), "least cosine that links two authors; 0 suits the method"),
		define("snapshot_every", &s.SnapshotEvery, hour, atLeast(minute), "time between snapshots of the crowds"),
		define("keep_snapshots", &s.KeepSnapshots, 0, offOrAtLeast(1), "how long snapshots are kept; off is for ever"),
		define("active_for", &s.ActiveFor, day, s.spansSnapshots, "how long a message counts"),
		define("keywords", &s.Keywords, "", hasAWord, "only authors who used one of these are in crowds"),
		define("stop_words", &s.StopWords, crowd.Auto, nil, "words to ignore; a language stands for its list, and auto for each message's own"),
		define("hashtags", &s.Hashtags, false, nil, "whether each message's hashtags become a basket"),
		define("keep_texts", &s.KeepTexts, false, nil, "whether texts are stored, to show those that represent a crowd"),
		define("profile_half_life", &s.ProfileHalfLife, hour, offOrAtLeast(minute), "how fast an author's words fade"),
		define("term_half_life", &s.TermHalfLife, 7*day, offOrAtLeast(minute), "how fast a term's popularity fades"),
		define("key_terms", &s.KeyTerms, 199_999, between(1, 10_000_000), "how many of the most popular terms are compared"),
		define("raw_counts", &s.RawCounts, false, nil, "whether terms are weighed by their counts alone"),
		define("signature_bits", &s.SignatureBits, 64, between(2, crowd.MaxSignatureBits), "length of a signature, for cda"),
		define("prefix_trees", &s.PrefixTrees, 24, between(1, 256), "trees of signatures, for cda"),

		define("alert_size", &s.AlertSize, 12, zeroOrSeveral, "fewest authors that raise an alert; 0 raises none"),
	}
}

// Default returns the settings of a new schema.
func Default() Settings {
	s := Settings{AutoClock: true}
	for _, row := range s.table() {
		row.reset()
	}
	return s
}

// Validate reports the first setting that is out of its range.
func (s *Settings) Validate() error {
	for _, row := range s.table() {
		if wanted := row.check(); wanted != "" {
			return fault.Invalid("%s must be %s, not %s", row.name, wanted, row.quoted())
		}
	}
	return nil
}

// SameWalks reports whether two settings give the same walks and clusters.
func SameWalks(a, b Settings) bool {
	others := b.table()
	for i, row := range a.table() {
		if row.rebuilds && row.value() != others[i].value() {
			return false
		}
	}
	return true
}

// UnmarshalJSON decodes over the defaults, so a setting that is newer than a schema has its default.
func (s *Settings) UnmarshalJSON(data []byte) error {
	type plain Settings // which has no methods
	*s = Default()
	return json.Unmarshal(data, (*plain)(s))
}

// JSON returns the stored form. It is text, because a pool that does not describe its statements
// cannot encode a struct.
func (s Settings) JSON() string {
	text, _ := json.Marshal(s) // valid settings always encode
	return string(text)
}

// CrowdConfig returns the settings as package crowd takes them.
func (s *Settings) CrowdConfig(threads int, memory int64) crowd.Config {
	return crowd.Config{
		Method: crowd.Method(s.CrowdMethod), MinSimilarity: s.CrowdSimilarity,
		SnapshotEvery: time.Duration(s.SnapshotEvery), ActiveFor: time.Duration(s.ActiveFor),
		ProfileHalfLife: time.Duration(s.ProfileHalfLife), TermHalfLife: time.Duration(s.TermHalfLife),
		KeyTerms: s.KeyTerms, Keywords: s.Keywords, RawCounts: s.RawCounts,
		SignatureBits: s.SignatureBits, PrefixTrees: s.PrefixTrees, Seed: s.Seed, KeepTexts: s.KeepTexts,
		Threads: threads, Memory: memory,
	}
}

// Tokeniser returns the tokeniser that the settings call for.
func (s *Settings) Tokeniser() crowd.Tokeniser { return crowd.NewTokeniser(s.StopWords, s.Keywords) }
