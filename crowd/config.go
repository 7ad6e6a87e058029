// Package crowd finds groups of authors who are talking about the same thing now, after Kamath and
// Caverlee, "Content-Based Crowd Retrieval on the Real-Time Web" (CIKM 2012). It is pure
// computation.
//
// A [Tokeniser] turns text into terms, and a [Stream] holds the terms of the active messages. Each
// snapshot weighs those into a vector for each author, and lets a [Method] group the vectors. So the
// crowds depend on the active messages alone. Only their ids depend on earlier snapshots.
package crowd

import (
	"fmt"
	"time"
)

// A Method is a way to group authors.
type Method string

// The methods.
const (
	// Nearest links each author to the most similar ones, which an index of terms finds. Crowds are
	// the communities of the links.
	Nearest Method = "nearest"
	// CDA finds the similar authors as the paper's Algorithm 2 does, by signatures in prefix trees.
	// It makes crowds of their links as [Nearest] does.
	CDA Method = "cda"
	// Exact is the paper's Iterative-CDA: it compares all pairs, and keeps Properties 1 and 2.
	Exact Method = "exact"
)

// MaxSignatureBits is the length of the longest signature.
const MaxSignatureBits = 64

// A Config shapes what a [Stream] finds.
type Config struct {
	Method Method
	// MinSimilarity is the paper's epsilon, a cosine. 0 stands for one that suits the method.
	MinSimilarity float64
	// SnapshotEvery divides time, from the Unix epoch on.
	SnapshotEvery time.Duration
	// ActiveFor is how long a message counts.
	ActiveFor time.Duration
	// ProfileHalfLife and TermHalfLife are the paper's two decay rates. With 0, nothing fades.
	ProfileHalfLife, TermHalfLife time.Duration
	// KeyTerms is the paper's m: only so many terms, those with the highest scores, are compared.
	KeyTerms int
	// Keywords, if any, weigh more, and authors who used none of them are in no crowd.
	Keywords string
	// RawCounts weighs and scores terms by their counts alone, as the paper does.
	RawCounts bool
	// KeepTexts keeps the text of each active message, for the examples of its crowd.
	KeepTexts bool
	// SignatureBits, PrefixTrees and Seed are for [CDA].
	SignatureBits, PrefixTrees int
	Seed                       int64

	// Threads is the number of cores to use, and Memory the budget in bytes, or 0 for none. Neither
	// changes a result.
	Threads int
	Memory  int64
	// NewIndex, if set, gives [CDA] another index than the prefix tree.
	NewIndex func() SignatureIndex
}

func (c Config) minSimilarity() float32 {
	switch {
	case c.MinSimilarity > 0:
		return float32(c.MinSimilarity)
	case c.Method == Exact:
		return 0.3
	default:
		return 0.03
	}
}

// Shape is the same for two configurations if they find the same crowds in the same messages.
func (c Config) Shape() string {
	c.Threads, c.Memory, c.NewIndex = 0, 0, nil
	return fmt.Sprint(c)
}
