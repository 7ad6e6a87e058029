package bench

import (
	"math"

	"github.com/rrwd/rrwd"
)

// CrowdQuality says how well crowds agree with the labels of authors. Purity and NMI take an author
// in no crowd as a crowd of one, so both reward leaving everyone alone.
type CrowdQuality struct {
	Purity float64 `json:"purity"`
	NMI    float64 `json:"nmi"`
	// Score is (the share of authors in crowds) x (mate - chance) / (1 - chance). Mate is the mean
	// share of an author's crowd-mates with the same label, and chance that share among everyone.
	Score float64 `json:"score"`
	// Largest is the share of the authors who are in the largest crowd.
	Largest float64 `json:"largest"`
}

// JudgeCrowds compares crowds with the labels of two or more authors. Others are left out.
func JudgeCrowds(crowds []rrwd.Crowd, labels map[string]string) (q CrowdQuality) {
	n, everyone := float64(len(labels)), map[string]float64{}
	for _, label := range labels {
		everyone[label]++
	}
	entropy := func(count float64) float64 { return -count / n * math.Log(count/n) }
	var inCrowds, mates, ofCrowds, ofLabels, joint, chance float64
	for _, crowd := range crowds {
		var size, most float64
		counts := map[string]float64{}
		for _, member := range crowd.Members {
			if label, known := labels[member.Author]; known {
				counts[label]++
				size++
			}
		}
		if size < 2 {
			continue
		}
		for _, count := range counts {
			most, mates, joint = max(most, count), mates+count*(count-1)/(size-1), joint+entropy(count)
		}
		inCrowds, ofCrowds = inCrowds+size, ofCrowds+entropy(size)
		q.Purity, q.Largest = q.Purity+most/n, max(q.Largest, size/n)
	}
	alone := n - inCrowds
	q.Purity, ofCrowds, joint = q.Purity+alone/n, ofCrowds+alone*entropy(1), joint+alone*entropy(1)
	for _, count := range everyone {
		ofLabels, chance = ofLabels+entropy(count), chance+count*(count-1)/n/(n-1)
	}
	if len(everyone) > 1 {
		q.NMI = 2 * (ofCrowds + ofLabels - joint) / (ofCrowds + ofLabels)
		q.Score = (mates - inCrowds*chance) / n / (1 - chance)
	}
	return q
}
