package crowd

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	start   = time.Date(2024, 3, 9, 8, 0, 0, 0, time.UTC)
	methods = []Method{Nearest, CDA, Exact}
)

func testConfig(method Method) Config {
	return Config{
		Method: method, SnapshotEvery: time.Hour, ActiveFor: 24 * time.Hour, ProfileHalfLife: time.Hour,
		TermHalfLife: 168 * time.Hour, KeyTerms: 199_999, SignatureBits: 64, PrefixTrees: 24, Seed: 1,
	}
}

// script reads messages written as "author: text", a second apart.
func script(lines ...string) (messages []Message) {
	for i, line := range lines {
		author, text, _ := strings.Cut(line, ": ")
		messages = append(messages, Message{Author: author, At: start.Add(time.Duration(i) * time.Second), Terms: Tokeniser{}.Terms(text)})
	}
	return messages
}

// chatter is messages on ten topics that drift, among noise. Some are late, and some are resends.
func chatter(seed uint64, n, authors int, gap time.Duration) (messages []Message) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range n {
		author := random.IntN(authors)
		m := Message{Author: fmt.Sprint("u", author), At: start.Add(time.Duration(i-random.IntN(5)) * gap), ID: fmt.Sprint(random.IntN(50))}
		for range 1 + random.IntN(4) {
			m.Terms = append(m.Terms, fmt.Sprint("t", author%10, "w", i/200+random.IntN(6)), fmt.Sprint("w", random.IntN(20*n)), fmt.Sprint("@u", random.IntN(5*authors)))
		}
		messages = append(messages, m)
	}
	return messages
}

// feed applies messages. One without terms removes its author.
func feed(t *testing.T, s *Stream, messages []Message) (snapshots []Snapshot) {
	listener := Listener{Snapshot: func(snapshot Snapshot) error {
		snapshots = append(snapshots, snapshot)
		return nil
	}}
	for len(messages) > 0 {
		n := 1 + slices.IndexFunc(messages[:len(messages)-1], func(m Message) bool { return m.Terms == nil })
		n = cmp.Or(n, len(messages))
		require.NoError(t, s.Feed(t.Context(), messages[:n], listener))
		if last := messages[n-1]; last.Terms == nil {
			s.RemoveAuthor(last.Author)
		}
		messages = messages[n:]
	}
	return snapshots
}

func preview(t *testing.T, s *Stream) []Crowd {
	found, err := s.Preview(t.Context())
	require.NoError(t, err)
	return found.Crowds
}

func crowdsOf(t *testing.T, config Config, messages []Message) (crowds []string) {
	s := New(config)
	feed(t, s, messages)
	for _, c := range preview(t, s) {
		var names []string
		for _, m := range c.Members {
			names = append(names, m.Author)
		}
		crowds = append(crowds, strings.Join(slices.Sorted(slices.Values(names)), " "))
	}
	return crowds
}

// reopened applies a stream's changes to its stored messages, as a store would, and restores it from them in another order.
func reopened(t *testing.T, s *Stream, stored *[]Message) *Stream {
	head, changes := s.Save()
	*stored = slices.DeleteFunc(*stored, func(m Message) bool {
		return m.At.Before(changes.ExpiredBefore) || slices.Contains(changes.Rewritten, m.Author)
	})
	*stored = slices.AppendSeq(*stored, changes.Added)
	slices.Reverse(*stored)
	messages := func(yield func(Message, error) bool) {
		slices.Values(*stored)(func(m Message) bool { return yield(m, nil) })
	}
	restored, err := Restore(s.config, Saved{Head: head, Messages: messages, Crowds: s.lastCrowds, CrowdOf: s.crowdOf})
	require.NoError(t, err)
	return restored
}

func TestSavingAndRestoringChangesNothing(t *testing.T) {
	for seed := range uint64(6) {
		config := testConfig(methods[seed%3])
		config.ActiveFor, config.TermHalfLife, config.KeyTerms = 5*time.Hour, 2*time.Hour, []int{199_999, 60}[seed%2]
		messages := chatter(seed, 700, 120, 2*time.Minute)
		for i := 50; i < len(messages); i += 50 {
			messages[i].Terms = nil
		}
		for i := 400; i < len(messages); i++ { // a silence, in which no snapshot is taken
			messages[i].At = messages[i].At.Add(20 * time.Hour)
		}
		parallel := config
		parallel.Threads = 3
		want := feed(t, New(parallel), messages)
		require.NotEmpty(t, want[len(want)-1].Crowds)

		var got []Snapshot
		var stored []Message
		s := New(config)
		for cut := range slices.Chunk(messages, 17) {
			got = append(got, feed(t, s, cut)...)
			s = reopened(t, s, &stored)
		}
		require.Equal(t, want, got, "seed %d", seed)
	}
}

func TestARemovedMessageLeavesTheCrowdsOfTheOthers(t *testing.T) {
	config := testConfig(Nearest)
	config.SnapshotEvery, config.Threads = 24*time.Hour, 3
	messages, with, without := chatter(1, 900, 400, 30*time.Second), New(config), New(config)
	for i := range messages {
		messages[i].ID = fmt.Sprint(i)
	}
	feed(t, with, messages)
	for i, m := range messages {
		if i%3 == 0 {
			with.RemoveMessage(m.Author, m.ID)
		} else {
			feed(t, without, messages[i:i+1])
		}
	}
	require.NotEmpty(t, preview(t, without))
	assert.Equal(t, preview(t, without), preview(t, with))
}

func TestACrowdCountsItsTextsAndShowsDifferentOnes(t *testing.T) {
	config := testConfig(Nearest)
	s := New(config)
	feed(t, s, script(
		"bot1: @x buy cheap coins today", "bot2: @y buy cheap coins today", "bot3: BUY cheap coins today https://example.com",
		"a: river flood mill bridge", "b: river flood mill bridge", "c: flood water river cellar", "d: flood river lunch",
	))
	crowds := preview(t, s)
	require.Len(t, crowds, 2)
	assert.Equal(t, []int{3, 1}, []int{crowds[0].Texts, crowds[1].Texts})
	assert.Len(t, crowds[0].Examples, 3)
	assert.Equal(t, "a", crowds[0].Examples[0].Author)
	assert.Len(t, crowds[1].Examples, 1)
}

func TestOneAuthorIsNoCrowd(t *testing.T) {
	for _, method := range methods {
		messages := script(append(slices.Repeat([]string{"bot: buy cheap pills"}, 50), "a: flood river dam", "b: flood river dam")...)
		assert.Equal(t, []string{"a b"}, crowdsOf(t, testConfig(method), messages), method)
	}
}

func TestAMentionDrawsInItsAuthor(t *testing.T) {
	assert.Equal(t, []string{"Ana b"}, crowdsOf(t, testConfig(Nearest), script("Ana: starter smells", "b: @ana try rye", "c: lost umbrella")))
}

func TestABigEventIsOneCrowd(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var lines []string
	for i := range 600 {
		topic := []string{"flood", "derby"}[i%2]
		lines = append(lines, fmt.Sprintf("%s%d: %s %[1]s%[4]d %[1]s%[5]d w%[6]d", topic, i, topic, random.IntN(12), random.IntN(12), random.IntN(1e6)))
	}
	crowds := crowdsOf(t, testConfig(Nearest), script(lines...))
	for _, members := range crowds[:2] {
		assert.Greater(t, strings.Count(members, members[:5]), 250)
		assert.Equal(t, len(strings.Fields(members)), strings.Count(members, members[:5]))
	}
}

func TestMemoryFollowsTheActiveAuthors(t *testing.T) {
	config := testConfig(Nearest)
	config.ActiveFor, config.TermHalfLife = 2*time.Hour, time.Hour
	s := New(config)
	feed(t, s, chatter(1, 5000, 1_000_000, 6*time.Minute))
	assert.Less(t, len(s.authors), 40)
	assert.Less(t, len(s.vocabulary.terms), 600)

	s = New(config)
	for i := range 1000 {
		feed(t, s, []Message{{Author: "a", ID: fmt.Sprint(i), At: start.Add(time.Duration(i) * time.Minute), Terms: []string{"flood"}}})
	}
	assert.Len(t, s.authors["a"].sent, len(s.authors["a"].messages))
	assert.Less(t, len(s.authors["a"].messages), 200)
	assert.Equal(t, Resent, s.add(Message{Author: "a", ID: "990", At: s.Now(), Terms: []string{"flood"}}))
}

func TestRemovalStrikesEveryMention(t *testing.T) {
	s := New(testConfig(Nearest))
	feed(t, s, script("a: @Jo-Ann.B flood", "b: @jo-ann.b flood"))
	s.RemoveAuthor("nobody")
	feed(t, s, script("c: @42 flood", "d: @42 @jo-ann.b flood"))
	s.RemoveAuthor("Jo-Ann.B")
	s.RemoveAuthor("42")
	crowds := preview(t, s)
	require.NotEmpty(t, crowds)
	for _, c := range crowds {
		assert.Equal(t, []string{"flood"}, c.Terms)
	}
}
