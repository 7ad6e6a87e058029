package alert

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"
)

const (
	// The recent posts are compared with the earlier ones, which are those of the day before them. In a
	// busy stream, only the newest of each count.
	maxRecent, maxEarlier = 2000, 8000
	// MaxPosts is the most posts that one look needs.
	MaxPosts = maxRecent + maxEarlier
	// Reach is the age of the oldest post that a look needs.
	Reach = slowWindow + day
	// Recent means the last hour and then, for what builds up slowly, the last six.
	fastWindow, slowWindow = time.Hour, 6 * time.Hour

	// assumedEarlier authors without any tag are added to the earlier ones. So in a stream that has just
	// begun, only a tag that most authors use is news.
	assumedEarlier = 20
	// A tag or a pair is rising if minTagShare of the recent authors use it, that is minRise times its
	// earlier share, and the G-test gives minSurprise, which chance does about once in 100,000 times.
	minTagShare, minRise, minSurprise = 0.02, 4, 20
	// minTieShare is the least share of the rarer tag's authors who use both.
	minTieShare = 1.0 / 3
	// maxPairedTags is the most tags of a post whose pairs count. A longer list says little about any two.
	maxPairedTags = 8
	// maxTagAlerts is the most alerts about tags and ties in an hour.
	maxTagAlerts = 3
)

// A Post is the distinct hashtags of a message, or a basket, which counts as an author of its own.
type Post struct {
	At time.Time
	Example
	Tags []string
}

// A TagReport is an alert of the last day about a tag or a tie.
type TagReport struct {
	At    time.Time `json:"at"`
	Terms []string  `json:"terms"`
	// Along are the other tags that most of its authors used. They count as reported with it, so that one
	// text with many tags makes one alert.
	Along []string `json:"along,omitempty"`
}

// A topic is two tags in order, or one tag and "".
type topic [2]string

func (t topic) terms() []string {
	if t[1] == "" {
		return t[:1]
	}
	return t[:]
}

// A surge is an alert that is yet to be compared with those before it.
type surge struct {
	Alert
	surprise float64
}

// RisingTags looks at the posts up to a time, which are sorted by time, and returns the tags and ties to report.
func (m *Memory) RisingTags(posts []Post, at time.Time, minSize int) (alerts []Alert) {
	m.Tags = slices.DeleteFunc(m.Tags, func(r TagReport) bool { return at.Sub(r.At) > day })
	after := func(t time.Time) int {
		return sort.Search(len(posts), func(i int) bool { return posts[i].At.After(t) })
	}
	for _, window := range []time.Duration{fastWindow, slowWindow} {
		end := after(at)
		middle := max(after(at.Add(-window)), end-maxRecent)
		start := max(after(at.Add(-window-day)), middle-maxEarlier)
		for _, s := range surges(posts[start:middle], posts[middle:end], minSize) {
			if s.At = at; m.isNews(s.Alert) {
				alerts, m.Tags = append(alerts, s.Alert), append(m.Tags, TagReport{at, s.Terms, s.along(posts[middle:end])})
			}
		}
	}
	return alerts
}

// along returns the tags that most of a surge's authors used in the same posts.
func (s surge) along(recent []Post) (tags []string) {
	posts := slices.DeleteFunc(slices.Clone(recent), func(p Post) bool {
		return !slices.Contains(p.Tags, s.Terms[0]) || !slices.Contains(p.Tags, s.Terms[len(s.Terms)-1])
	})
	byTag, total := authorsByTopic(posts, func(t topic) bool { return t[1] == "" })
	for t, authors := range byTag {
		if 2*len(authors) > total && !slices.Contains(s.Terms, t[0]) {
			tags = append(tags, t[0])
		}
	}
	slices.Sort(tags)
	return tags
}

// isNews reports whether there is room for an alert in this hour, and it names a tag that no alert of the
// last day has. For a tie only ties count, so a tag that was reported alone can still be reported with another.
func (m *Memory) isNews(a Alert) bool {
	untold, inLastHour := slices.Clone(a.Terms), 0
	for _, r := range m.Tags {
		if a.At.Sub(r.At) < time.Hour {
			inLastHour++
		}
		if len(r.Terms) >= len(a.Terms) {
			untold = slices.DeleteFunc(untold, func(tag string) bool { return slices.Contains(r.Terms, tag) || slices.Contains(r.Along, tag) })
		}
	}
	return len(untold) > 0 && inLastHour < maxTagAlerts
}

// surges returns the tags and pairs whose share of the authors has risen, the most surprising first.
func surges(earlier, recent []Post, minSize int) (found []surge) {
	now, total := authorsByTopic(recent, func(topic) bool { return true })
	minSize = max(minSize, int(minTagShare*float64(total)))
	before, earlierTotal := authorsByTopic(earlier, func(t topic) bool { return len(now[t]) >= minSize })
	earlierTotal += assumedEarlier
	for t, authors := range now {
		size, kind := len(authors), RisingTag
		if size < minSize {
			continue
		}
		if t[1] != "" {
			kind = NewTie
			if rarer := min(len(now[topic{t[0]}]), len(now[topic{t[1]}])); float64(size) < minTieShare*float64(rarer) {
				continue
			}
		}
		expected := float64(len(before[t])) / float64(earlierTotal) * float64(total)
		surprise := gTest(size, total, len(before[t]), earlierTotal)
		if float64(size) >= minRise*expected && surprise >= minSurprise {
			examples := slices.DeleteFunc(slices.Clone(authors), func(e Example) bool { return e.MessageID == "" })
			found = append(found, surge{Alert{
				Kind: kind, Terms: t.terms(), Size: size, Baseline: int(math.Round(expected)), Total: total, Examples: examples[:min(len(examples), maxExamples)],
			}, surprise})
		}
	}
	// Ties come first, since one makes alerts about its two tags needless.
	slices.SortFunc(found, func(a, b surge) int {
		return cmp.Or(cmp.Compare(len(b.Terms), len(a.Terms)), cmp.Compare(b.surprise, a.surprise), slices.Compare(a.Terms, b.Terms))
	})
	return found
}

// authorsByTopic returns each author's first post on each wanted topic, and the number of authors in all.
func authorsByTopic(posts []Post, wanted func(topic) bool) (_ map[topic][]Example, total int) {
	type use struct {
		topic  topic
		author Author
	}
	byTopic, used, authors := map[topic][]Example{}, map[use]bool{}, map[Author]bool{}
	for _, post := range posts {
		authors[post.Author] = true
		count := func(t topic) {
			if u := (use{t, post.Author}); wanted(t) && !used[u] {
				used[u], byTopic[t] = true, append(byTopic[t], post.Example)
			}
		}
		for i, tag := range post.Tags {
			count(topic{tag})
			if len(post.Tags) <= maxPairedTags {
				for _, other := range post.Tags[:i] {
					count(topic{min(tag, other), max(tag, other)})
				}
			}
		}
	}
	return byTopic, len(authors)
}

// gTest returns twice the log-likelihood ratio of two shares, k1 of n1 and k2 of n2, against one common share.
func gTest(k1, n1, k2, n2 int) float64 {
	logLikelihood := func(k, n int) (sum float64) {
		for _, count := range [...]int{k, n - k} {
			if count > 0 {
				sum += float64(float64(count) * math.Log(float64(count)/float64(n)))
			}
		}
		return sum
	}
	return 2 * (logLikelihood(k1, n1) + logLikelihood(k2, n2) - logLikelihood(k1+k2, n1+n2))
}
