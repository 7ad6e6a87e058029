// Command sortedlists runs the method cda on prefix trees and on sorted lists of signatures, the
// baseline of the paper's section 4.6.
//
//	go run ./cmd/rrwd/internal/bench/sortedlists [-min-active N] MESSAGES [LABELS]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/bench"
	"github.com/rrwd/rrwd/crowd"
)

type sortedList []uint64

func (l *sortedList) Insert(signature uint64) {
	i, _ := slices.BinarySearch(*l, signature)
	*l = slices.Insert(*l, i, signature)
}

// Nearest takes the neighbour in the list with the longer prefix in common.
func (l *sortedList) Nearest(signature uint64) (uint64, bool) {
	list := *l
	if len(list) == 0 {
		return 0, false
	}
	i, _ := slices.BinarySearch(list, signature)
	if i == len(list) || i > 0 && list[i-1]^signature < list[i]^signature {
		i--
	}
	return list[i], true
}

func publicCrowds(s crowd.Snapshot) []rrwd.Crowd {
	crowds := make([]rrwd.Crowd, len(s.Crowds))
	for i, c := range s.Crowds {
		for _, member := range c.Members {
			crowds[i].Members = append(crowds[i].Members, rrwd.CrowdMember(member))
		}
	}
	return crowds
}

func main() {
	minActive := flag.Int("min-active", 200, "leave out times with fewer authors")
	flag.Parse()
	data, err := bench.ReadLabelledStream(bench.StreamFiles{Messages: flag.Arg(0), Labels: flag.Arg(1)}, *minActive)
	if err != nil {
		log.Fatal(err)
	}
	defaults := rrwd.DefaultSettings()
	config := crowd.Config{
		Method: crowd.CDA, SnapshotEvery: time.Duration(defaults.SnapshotEvery), ActiveFor: time.Duration(defaults.ActiveFor),
		ProfileHalfLife: time.Duration(defaults.ProfileHalfLife), TermHalfLife: time.Duration(defaults.TermHalfLife),
		KeyTerms: defaults.KeyTerms, SignatureBits: defaults.SignatureBits, PrefixTrees: defaults.PrefixTrees, Seed: defaults.Seed,
	}
	tokeniser := crowd.NewTokeniser(defaults.StopWords, defaults.Keywords)
	messages := make([]crowd.Message, len(data.Messages))
	for i, m := range data.Messages {
		messages[i] = crowd.Message{Author: m.Author, At: m.At, Terms: tokeniser.Terms(m.Text)}
	}
	for _, index := range []string{"prefix trees", "sorted lists"} {
		found := map[time.Time][]rrwd.Crowd{}
		started := time.Now()
		err := crowd.New(config).Feed(context.Background(), messages, crowd.Listener{Snapshot: func(s crowd.Snapshot) error {
			if data.Judges(s.At) {
				found[s.At] = publicCrowds(s)
			}
			return nil
		}})
		if err != nil {
			log.Fatal(err)
		}
		q := data.Judge(found)
		fmt.Printf("%s: precision %.3f, recall %.3f, score %.3f, %.0f messages/s\n",
			index, q.Precision, q.Recall, q.Score, float64(len(data.Messages))/time.Since(started).Seconds())
		config.NewIndex = func() crowd.SignatureIndex { return new(sortedList) }
	}
}
