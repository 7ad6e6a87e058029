package rrwd

import (
	"context"
	"reflect"
	"time"

	"github.com/rrwd/rrwd/settings"
)

// Settings are the options that live in a schema. [Session.Status] returns them, and
// [Client.ChangeSettings] changes them.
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
	// Feed makes updates log what they change in clusters. Turning it off empties the feed, and its
	// readers then get [ErrFeedOff].
	Feed bool `json:"feed"`

	CommunitySettings
	CrowdSettings
}

// CommunitySettings are the [Settings] of communities. They have no bearing on the walks.
type CommunitySettings struct {
	// Communities makes updates keep the communities fresh.
	Communities bool `json:"communities"`
	// Resolution scales the resolution that is fitted to the graph: higher gives smaller communities.
	Resolution float64 `json:"resolution"`
}

// CrowdSettings are the settings of crowd discovery. Messages are not stored, so a change shapes
// the snapshots that are still to come.
type CrowdSettings struct {
	// CrowdMethod is how authors are grouped.
	CrowdMethod CrowdMethod `json:"crowd_method"`
	// CrowdSimilarity is the least cosine that links two authors. 0 is one that suits the method.
	CrowdSimilarity float64 `json:"crowd_similarity"`
	// SnapshotEvery is the time between snapshots, at least a minute.
	SnapshotEvery Duration `json:"snapshot_every"`
	// KeepSnapshots is how long snapshots, events and crowds that have ended are kept.
	KeepSnapshots Duration `json:"keep_snapshots"`
	// ActiveFor is how long a message counts.
	ActiveFor Duration `json:"active_for"`
	// Keywords, if any, limit crowds to the authors who used one.
	Keywords string `json:"keywords"`
	// StopWords are ignored. The English name of a language stands for its common words, and
	// "auto" for those of each message's language.
	StopWords string `json:"stop_words"`
	// Hashtags makes a basket of each message's hashtags.
	Hashtags bool `json:"hashtags"`
	// KeepTexts stores the texts of active messages, and of those that represent a crowd. Turning it off erases them.
	KeepTexts bool `json:"keep_texts"`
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

	// AlertSize is the fewest authors, or baskets, that raise an [Alert]. It is at least 3, or 0 for no alerts.
	AlertSize int `json:"alert_size"`
}

// A Similarity is a way to turn weights into what walks climb.
type Similarity string

// The values of the setting similarity.
const (
	ByWeight Similarity = "weight" // the weights as given
	ByCosine Similarity = "cosine" // divided by the root of each end's total weight
)

// A Clock says what time it is for a schema.
type Clock string

// The values of the setting clock.
const (
	WallClock  Clock = "wall"   // the server's time
	EventClock Clock = "events" // the time of the newest event applied
)

// A CrowdMethod is a way to group authors.
type CrowdMethod string

// The values of the setting crowd_method.
const (
	NearestCrowds CrowdMethod = "nearest"
	CDACrowds     CrowdMethod = "cda"
	ExactCrowds   CrowdMethod = "exact"
)

// A Duration is a length of time that may be written in days too, as "1d12h". Zero is "off": no limit.
type Duration time.Duration

func (d Duration) String() string { return settings.Duration(d).String() }

// MarshalText writes the duration as String does.
func (d Duration) MarshalText() ([]byte, error) { return settings.Duration(d).MarshalText() }

// UnmarshalText reads what String writes.
func (d *Duration) UnmarshalText(text []byte) error {
	return (*settings.Duration)(d).UnmarshalText(text)
}

// DefaultSettings returns the settings of a new schema.
func DefaultSettings() Settings { return publicSettings(settings.Default()) }

// A Setting is one of the [Settings] as a person reads it.
type Setting struct{ Name, Value, Meaning string }

// List returns every setting.
func (s *Settings) List() []Setting {
	return mapSlice(s.private().List(), func(one settings.Setting) Setting { return Setting(one) })
}

// Set changes the setting with a name, such as min_level, to a value given as text.
func (s *Settings) Set(name, value string) error {
	changed := s.private()
	err := changed.Set(name, value)
	*s = publicSettings(*changed)
	return err
}

// Validate reports a setting that is out of its range.
func (s *Settings) Validate() error { return s.private().Validate() }

// ChangeSettings lets change alter the settings, and stores them unless it fails. They take effect
// at the next update, which rebuilds if it has to. If such a rebuild is running, a further change
// of the walks stops it. While any update is running, change is called twice, first on a copy.
func (c *Client) ChangeSettings(ctx context.Context, change func(*Settings) error) error {
	return c.engine.ChangeSettings(ctx, privateChange(change))
}

// Package settings has the same fields as [Settings], with plain types. These convert between the two.

func (s *Settings) private() *settings.Settings { return copyFields(new(settings.Settings), s) }

func publicSettings(s settings.Settings) Settings { return *copyFields(new(Settings), &s) }

func privateChange(change func(*Settings) error) func(*settings.Settings) error {
	if change == nil {
		return nil
	}
	return func(s *settings.Settings) error {
		public := publicSettings(*s)
		err := change(&public)
		copyFields(s, &public)
		return err
	}
}

// copyFields panics if from lacks a field, so a setting that is only in one of the two types stops every test.
func copyFields[T any](to *T, from any) *T {
	target, source := reflect.ValueOf(to).Elem(), reflect.ValueOf(from).Elem()
	for _, field := range reflect.VisibleFields(target.Type()) {
		if !field.Anonymous {
			target.FieldByIndex(field.Index).Set(source.FieldByName(field.Name).Convert(field.Type))
		}
	}
	return to
}
