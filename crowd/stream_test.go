package crowd

import (
	"fmt"
	"iter"
	"maps"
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
			m.Terms = append(m.Terms, fmt.Sprint("t", author%10, "w", i/200+random.IntN(6)), fmt.Sprint("w", random.IntN(20*n)))
		}
		messages = append(messages, m)
	}
	return messages
}

// feed applies messages. One without terms removes its author.
func feed(t *testing.T, s *Stream, messages []Message) (snapshots []Snapshot) {
	for _, m := range messages {
		require.NoError(t, s.Advance(m.At, func(snapshot Snapshot) error {
			snapshots = append(snapshots, snapshot)
			return nil
		}))
		if s.Add(m); m.Terms == nil {
			s.Remove(m.Author)
		}
	}
	return snapshots
}

func crowdsOf(t *testing.T, config Config, messages []Message) (crowds []string) {
	s := New(config)
	feed(t, s, messages)
	for _, c := range s.Preview().Crowds {
		var names []string
		for _, m := range c.Members {
			names = append(names, m.Author)
		}
		crowds = append(crowds, strings.Join(slices.Sorted(slices.Values(names)), " "))
	}
	return crowds
}

// A shelf holds records as a store would.
type shelf map[string][]byte

func (s shelf) apply(t *testing.T, changes Changes) {
	for _, key := range changes.Delete {
		delete(s, key)
	}
	for record := range changes.Insert {
		require.NotContains(t, s, record.Key)
		s[record.Key] = record.Data
	}
}

func (s shelf) all() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		maps.All(s)(func(key string, data []byte) bool { return yield(Record{key, data}, nil) })
	}
}

func TestSavingAndRestoringChangesNothing(t *testing.T) {
	for seed := range uint64(6) {
		config := testConfig(methods[seed%3])
		config.ActiveFor, config.TermHalfLife, config.KeyTerms = 5*time.Hour, 2*time.Hour, []int{199_999, 60}[seed%2]
		messages := chatter(seed, 700, 120, 2*time.Minute)
		for i := 50; i < len(messages); i += 50 {
			messages[i].Terms = nil
		}
		want := feed(t, New(config), messages)
		require.NotEmpty(t, want[len(want)-1].Crowds)

		var got []Snapshot
		s, authors, terms := New(config), shelf{}, shelf{}
		for cut := range slices.Chunk(messages, 17) {
			got = append(got, feed(t, s, cut)...)
			head, authorChanges, termChanges, err := s.Save()
			require.NoError(t, err)
			authors.apply(t, authorChanges)
			terms.apply(t, termChanges)
			s, err = Restore(config, head, authors.all(), terms.all(), s.crowdOf)
			require.NoError(t, err)
		}
		require.Equal(t, want, got, "seed %d", seed)
	}
}

func TestDamagedRecordsAreRefused(t *testing.T) {
	s := New(testConfig(Nearest))
	feed(t, s, script("a: flood river"))
	head, _, _, err := s.Save()
	require.NoError(t, err)
	whole := s.packAuthor(s.authors["a"])
	for n := range whole {
		_, err := Restore(s.config, head, shelf{"a": whole[:n]}.all(), shelf{}.all(), nil)
		require.ErrorIs(t, err, ErrDamaged)
	}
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
	index, postings := s.grouper.(*neighbours), 0
	for _, list := range index.postings {
		postings += len(list)
	}
	assert.Less(t, len(index.authors), 40)
	assert.Less(t, postings, 400)
}

func TestOldMessageIDsAreForgotten(t *testing.T) {
	for _, method := range methods {
		s := New(testConfig(method))
		for i := range 500 {
			feed(t, s, []Message{{Author: "a", ID: fmt.Sprint(i), At: start.Add(time.Duration(i) * time.Hour), Terms: []string{"flood"}}})
		}
		assert.Less(t, len(s.authors["a"].seen), 30, method)
	}
}

func TestRemovalStrikesEveryMention(t *testing.T) {
	s := New(testConfig(Nearest))
	feed(t, s, script("a: @Jo-Ann.B flood", "b: @jo-ann.b flood"))
	s.Remove("nobody")
	feed(t, s, script("c: @42 flood", "d: @42 @jo-ann.b flood"))
	s.Remove("Jo-Ann.B")
	s.Remove("42")
	crowds := s.Preview().Crowds
	require.NotEmpty(t, crowds)
	for _, c := range crowds {
		assert.Equal(t, []string{"flood"}, c.Terms)
	}
}

func BenchmarkRemove(b *testing.B) {
	const authors, removed = 20_000, 1000
	for b.Loop() {
		b.StopTimer()
		s := New(testConfig(Nearest))
		for i := range authors {
			s.Add(Message{Author: fmt.Sprint(i), Terms: []string{"flood", fmt.Sprint("@", i/2)}})
		}
		b.StartTimer()
		for i := range removed {
			s.Remove(fmt.Sprint(i))
		}
	}
}
