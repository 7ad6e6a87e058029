package store

import (
	"cmp"
	"time"

	"github.com/rrwd/rrwd/crowd"
)

// CrowdSettings are the settings of crowd discovery. Messages are not stored, so a change shapes
// the snapshots that are still to come.
type CrowdSettings struct {
	// CrowdMethod is how authors are grouped.
	CrowdMethod crowd.Method `json:"crowd_method"`
	// CrowdSimilarity is the least cosine that links two authors. 0 is one that suits the method.
	CrowdSimilarity float64 `json:"crowd_similarity"`
	// SnapshotEvery is the time between snapshots, at least a minute.
	SnapshotEvery Duration `json:"snapshot_every"`
	// KeepSnapshots is how long snapshots, events and crowds that have ended are kept.
	KeepSnapshots Duration `json:"keep_snapshots"`
	// ActiveFor is the silence after which an author is forgotten.
	ActiveFor Duration `json:"active_for"`
	// Keywords, if any, limit crowds to the authors who used one.
	Keywords string `json:"keywords"`
	// StopWords are ignored. The word "english" stands for a built-in list.
	StopWords string `json:"stop_words"`
	// Hashtags makes a basket of each message's hashtags.
	Hashtags bool `json:"hashtags"`
	// ProfileHalfLife and TermHalfLife are how fast an author's words and a term's score fade.
	ProfileHalfLife Duration `json:"profile_half_life"`
	TermHalfLife    Duration `json:"term_half_life"`
	// KeyTerms is the number of terms, those with the highest scores, that are compared.
	KeyTerms int `json:"key_terms"`
	// RawCounts weighs terms by their counts alone.
	RawCounts bool `json:"raw_counts"`
	// SignatureBits and PrefixTrees are for the method cda.
	SignatureBits int `json:"signature_bits"`
	PrefixTrees   int `json:"prefix_trees"`
}

func defaultCrowdSettings() CrowdSettings {
	const hour = Duration(time.Hour)
	return CrowdSettings{
		CrowdMethod: crowd.Nearest, SnapshotEvery: hour, ActiveFor: 24 * hour, StopWords: crowd.English,
		ProfileHalfLife: 58 * hour, TermHalfLife: 7 * 24 * hour, KeyTerms: 199_999, SignatureBits: 23, PrefixTrees: 13,
	}
}

func (s *CrowdSettings) crowdFields() []settingField {
	return []settingField{
		{"crowd_method", &s.CrowdMethod, "how authors are grouped: nearest, cda or exact"},
		{"crowd_similarity", &s.CrowdSimilarity, "least cosine that links two authors; 0 suits the method"},
		{"snapshot_every", &s.SnapshotEvery, "time between snapshots of the crowds"},
		{"keep_snapshots", &s.KeepSnapshots, "how long snapshots are kept; off is for ever"},
		{"active_for", &s.ActiveFor, "silence after which an author is forgotten"},
		{"keywords", &s.Keywords, "only authors who used one of these are in crowds"},
		{"stop_words", &s.StopWords, "words to ignore; english stands for a built-in list"},
		{"hashtags", &s.Hashtags, "whether each message's hashtags become a basket"},
		{"profile_half_life", &s.ProfileHalfLife, "how fast an author's words fade"},
		{"term_half_life", &s.TermHalfLife, "how fast a term's popularity fades"},
		{"key_terms", &s.KeyTerms, "how many of the most popular terms are compared"},
		{"raw_counts", &s.RawCounts, "whether terms are weighed by their counts alone"},
		{"signature_bits", &s.SignatureBits, "length of a signature, for cda"},
		{"prefix_trees", &s.PrefixTrees, "trees of signatures, for cda"},
	}
}

func (s *CrowdSettings) validateCrowds() error {
	const (
		minute   = Duration(time.Minute)
		maxTerms = 10_000_000
		maxTrees = 256
		// One message is in so many snapshots at most.
		maxSnapshots = 10_000
	)
	method := s.CrowdMethod
	halfLife := func(d Duration) bool { return d == 0 || d >= minute }
	return cmp.Or(
		require(method == crowd.Nearest || method == crowd.CDA || method == crowd.Exact, "crowd_method must be nearest, cda or exact, not %q", method),
		require(s.CrowdSimilarity >= 0 && s.CrowdSimilarity <= 1, "crowd_similarity must be 0 to 1, not %v", s.CrowdSimilarity),
		require(s.SnapshotEvery >= minute, "snapshot_every must be at least 1m, not %s", s.SnapshotEvery),
		require(s.ActiveFor >= s.SnapshotEvery && s.ActiveFor/maxSnapshots <= s.SnapshotEvery,
			"active_for must be 1 to %d times snapshot_every (%s), not %s", maxSnapshots, s.SnapshotEvery, s.ActiveFor),
		require(s.KeepSnapshots >= 0, "keep_snapshots must not be negative"),
		require(s.Keywords == "" || len(crowd.Tokeniser{}.Terms(s.Keywords)) > 0, "keywords %q has no word of two or more characters", s.Keywords),
		require(halfLife(s.ProfileHalfLife) && halfLife(s.TermHalfLife), "profile_half_life and term_half_life must be at least 1m, or off"),
		require(s.KeyTerms >= 1 && s.KeyTerms <= maxTerms, "key_terms must be 1 to %d, not %d", maxTerms, s.KeyTerms),
		require(s.SignatureBits >= 2 && s.SignatureBits <= crowd.MaxSignatureBits,
			"signature_bits must be 2 to %d, not %d", crowd.MaxSignatureBits, s.SignatureBits),
		require(s.PrefixTrees >= 1 && s.PrefixTrees <= maxTrees, "prefix_trees must be 1 to %d, not %d", maxTrees, s.PrefixTrees),
	)
}

// CrowdConfig returns the settings as package crowd takes them.
func (s *Settings) CrowdConfig(threads int) crowd.Config {
	return crowd.Config{
		Method: s.CrowdMethod, MinSimilarity: s.CrowdSimilarity,
		SnapshotEvery: time.Duration(s.SnapshotEvery), ActiveFor: time.Duration(s.ActiveFor),
		ProfileHalfLife: time.Duration(s.ProfileHalfLife), TermHalfLife: time.Duration(s.TermHalfLife),
		KeyTerms: s.KeyTerms, Keywords: s.Keywords, RawCounts: s.RawCounts,
		SignatureBits: s.SignatureBits, PrefixTrees: s.PrefixTrees, Seed: s.Seed, Threads: threads,
	}
}

// Tokeniser returns the tokeniser that the settings call for.
func (s *CrowdSettings) Tokeniser() crowd.Tokeniser {
	return crowd.NewTokeniser(s.StopWords, s.Keywords)
}
