package crowd

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var linkingMethods = []Method{Nearest, CDA}

func previewOf(t *testing.T, method Method, messages []Message) []Crowd {
	s := New(testConfig(method))
	feed(t, s, messages)
	return preview(t, s)
}

// spread counts, for each crowd that has any, the members whose names have a prefix.
func spread(crowds []Crowd, prefix string) (counts []int) {
	for _, c := range crowds {
		others := slices.DeleteFunc(slices.Clone(c.Members), func(m Member) bool { return strings.HasPrefix(m.Author, prefix) })
		if n := len(c.Members) - len(others); n > 0 {
			counts = append(counts, n)
		}
	}
	return counts
}

// report is a message on a topic, by an author who is named after it.
func report(random *rand.Rand, topic string, i int) string {
	return fmt.Sprintf("%s%d: %[1]s %[1]s%[3]d %[1]s%[4]d w%[5]d", topic, i, random.IntN(12), random.IntN(12), random.IntN(1e6))
}

func TestAStormOfCopiesIsOneCrowd(t *testing.T) {
	for name, c := range map[string]struct {
		copies, others int
		earlier        bool
	}{
		"nearly alone":               {300, 3, false},
		"among other events":         {5000, 600, false},
		"by authors who said others": {5000, 600, true},
	} {
		random := rand.New(rand.NewPCG(1, 1))
		var lines []string
		for i := range c.copies {
			if c.earlier {
				_, text, _ := strings.Cut(report(random, fmt.Sprint("chat", i%40, "x"), i), ": ")
				lines = append(lines, fmt.Sprintf("bot%d: %s", i, text))
			}
		}
		for i := range c.copies {
			lines = append(lines, fmt.Sprintf("bot%d: @u%[1]d free phone flood giveaway", i))
			if i%(c.copies/c.others) == 0 {
				lines = append(lines, report(random, []string{"flood", "derby"}[random.IntN(2)], i))
			}
		}
		messages := script(lines...)
		for i := range messages {
			messages[i].At = start.Add(time.Duration(i) * time.Second / 10)
		}
		for _, method := range linkingMethods {
			crowds := previewOf(t, method, messages)
			assert.Equal(t, []int{c.copies}, spread(crowds, "bot"), "%s, %s", name, method)
			if c.others > 100 {
				assert.Greater(t, slices.Max(spread(crowds, "derby")), c.others/3, "%s, %s", name, method)
				assert.Less(t, len(crowds[0].Members), c.copies+c.others/10, "%s, %s: a shared word is no shared subject", name, method)
			}
		}
	}
}

func TestAuthorsWhoShareNoWordAreNoCrowd(t *testing.T) {
	var lines []string
	for i := range 2000 {
		lines = append(lines, fmt.Sprintf("u%d: a%[1]d b%[1]d c%[1]d", i))
	}
	for _, method := range methods {
		assert.Empty(t, previewOf(t, method, script(lines...)), method)
	}
}

func TestRandomWordsMakeFewCrowds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	lines := make([]string, 300)
	for i := range lines {
		lines[i] = fmt.Sprintf("u%d:", i)
		for range 10 {
			lines[i] += fmt.Sprintf(" w%d", random.IntN(5000))
		}
	}
	for _, method := range linkingMethods {
		members := 0
		for _, c := range previewOf(t, method, script(lines...)) {
			members += len(c.Members)
		}
		assert.Less(t, members, 30, method)
	}
}

func TestCrowdsFollowAChangeOfSubject(t *testing.T) {
	messages := script("a: derby goal", "b: derby goal", "c: rye flour", "d: rye flour",
		"a: refinery explosion", "c: huge explosion refinery smoke", "b: refinery explosion windows", "d: explosion refinery sirens")
	for i := 4; i < len(messages); i++ {
		messages[i].At = messages[i].At.Add(15 * time.Hour)
	}
	for _, method := range linkingMethods {
		crowds := previewOf(t, method, messages)
		require.Len(t, crowds, 1, method)
		assert.Len(t, crowds[0].Members, 4, method)
		assert.ElementsMatch(t, []string{"refinery", "explosion"}, crowds[0].Terms, method)
	}
}

func TestAHashtagIsItsWordAndNamesTheCrowd(t *testing.T) {
	crowds := previewOf(t, Nearest, script("a: #flood cellar", "b: #flood bridge", "c: flood"))
	require.Len(t, crowds, 1)
	assert.Len(t, crowds[0].Members, 3)
	assert.Equal(t, []string{"#flood"}, crowds[0].Terms)
}

func TestAnEventKeepsItsID(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	lines := make([]string, 2000)
	for i := range lines {
		lines[i] = report(random, []string{"flood", "derby"}[i%2], i)
	}
	messages := script(lines...)
	for i := range messages {
		messages[i].At = start.Add(time.Duration(i) * time.Minute)
	}
	snapshots := feed(t, New(testConfig(Nearest)), messages)
	require.Greater(t, len(snapshots), 30)
	for _, snapshot := range snapshots[1:] {
		assert.Empty(t, snapshot.Events, snapshot.At)
		assert.Len(t, snapshot.Crowds, 2, snapshot.At)
	}
}

func TestEverydayWordsDoNotJoinALargeStream(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	everyday, ofTopic := rand.NewZipf(random, 1.15, 5, 500_000), rand.NewZipf(random, 1.5, 1, 60) // without the stop words
	lines := make([]string, 12_000)
	for i := range lines {
		lines[i] = fmt.Sprintf("u%d:", i)
		for range 4 {
			lines[i] += fmt.Sprintf(" t%dx%d w%d w%d", i%10, ofTopic.Uint64(), everyday.Uint64(), everyday.Uint64())
		}
	}
	messages := script(lines...)
	for i := range messages {
		messages[i].At = start
	}
	assert.Less(t, len(previewOf(t, Nearest, messages)[0].Members), 1400)
}
