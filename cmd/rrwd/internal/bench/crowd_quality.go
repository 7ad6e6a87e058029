package bench

import "github.com/rrwd/rrwd"

// CrowdQuality says how well crowds agree with the labels of authors, by the measure B-cubed.
type CrowdQuality struct {
	// Precision is the mean share of an author's crowd that has their label.
	Precision float64 `json:"precision"`
	// Recall is the mean share of those with an author's label who are in their crowd.
	Recall float64 `json:"recall"`
	// Score is the harmonic mean of the two, so it punishes both lumps and fragments.
	Score float64 `json:"score"`
}

// JudgeCrowds compares crowds with the labels of the active authors, at least one of which must not be empty.
// An author in no crowd is alone. One with an empty label is not judged, but dilutes their crowd.
func JudgeCrowds(crowds []rrwd.Crowd, labels map[string]string) (q CrowdQuality) {
	type group struct {
		crowd int
		alone string
	}
	type part struct {
		group
		label string
	}
	groups := map[string]group{}
	for author := range labels {
		groups[author] = group{alone: author}
	}
	for i, crowd := range crowds {
		for _, member := range crowd.Members {
			groups[member.Author] = group{crowd: i}
		}
	}
	inGroup, withLabel, inPart := map[group]float64{}, map[string]float64{}, map[part]float64{}
	for author, label := range labels {
		inGroup[groups[author]]++
		withLabel[label]++
		inPart[part{groups[author], label}]++
	}
	judged := float64(len(labels)) - withLabel[""]
	for p, n := range inPart {
		if p.label != "" {
			q.Precision += n * n / inGroup[p.group] / judged
			q.Recall += n * n / withLabel[p.label] / judged
		}
	}
	q.Score = 2 * q.Precision * q.Recall / (q.Precision + q.Recall)
	return q
}
