package bench

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd"
)

// A RelatedReport says how good and how fast related_to_all is on one set of baskets.
type RelatedReport struct {
	Learnt  int         `json:"learnt"`
	HeldOut int         `json:"held_out"`
	Tasks   []TaskScore `json:"tasks"`
	// Bestsellers is the share of the catalogue's slots that the top 1% of sellers get.
	Bestsellers struct {
		Counts float64 `json:"counts"`
		RRWD   float64 `json:"rrwd"`
	} `json:"bestsellers"`
	Times []Row `json:"times"`
}

// A TaskScore holds the NDCG at 10 of each recommender for one kind of question.
type TaskScore struct {
	Task   string      `json:"task"`
	Peers  []PeerScore `json:"peers"`
	RRWD   float64     `json:"rrwd"`
	OfBest float64     `json:"of_best,omitempty"` // RRWD over the best peer's score, unless that is 0
}

// A PeerScore is that of a peer's best setting. It is chosen on the same questions, which flatters the peer.
type PeerScore struct {
	Name string  `json:"name"`
	NDCG float64 `json:"ndcg"`
}

// Related measures how well related_to_all predicts baskets that it has not seen, beside classic
// recommenders, and how long it takes. It holds all items in memory.
func Related(ctx context.Context, config Config, items iter.Seq2[rrwd.BasketItem, error], settings func(*rrwd.Settings) error) (RelatedReport, error) {
	baskets, err := groupBaskets(items)
	if err != nil {
		return RelatedReport{}, err
	}
	learnt, heldOut, err := holdOut(baskets)
	if err != nil {
		return RelatedReport{}, err
	}
	random := rand.New(rand.NewPCG(1, 1))
	s := newShop(learnt, random)
	tasks := s.drawTasks(heldOut, random)
	if len(tasks) == 0 {
		return RelatedReport{}, errors.New("no held-out basket has two items that the other baskets have too")
	}
	report := RelatedReport{Learnt: len(learnt), HeldOut: len(heldOut)}
	err = withScratchSpace(ctx, config, func(r *run) (err error) {
		r.Log(fmt.Sprintf("Learning from %d baskets, with %d held out.", len(learnt), len(heldOut)))
		if _, err := r.learn(ctx, learnt, settings); err != nil {
			return err
		}
		if err := report.scoreRRWD(ctx, r, s, tasks); err != nil {
			return err
		}
		report.Times, err = r.timeSuggestions(ctx, s, random)
		return err
	})
	if err == nil {
		err = report.scorePeers(ctx, config.Log, s, tasks)
	}
	return report, err
}

func (r *run) learn(ctx context.Context, baskets []basket, settings func(*rrwd.Settings) error) (*rrwd.Client, error) {
	client, err := r.client(r.schema("related"))
	if err != nil {
		return nil, err
	}
	if err := client.CreateDatabaseTables(ctx); err != nil {
		return nil, err
	}
	_, err = client.ImportBaskets(ctx, func(yield func(rrwd.BasketItem, error) bool) {
		for i, b := range baskets {
			for _, item := range b.items {
				if !yield(rrwd.BasketItem{Basket: strconv.Itoa(i), Item: item, At: b.at}, nil) {
					return
				}
			}
		}
	}, rrwd.ImportOptions{Settings: settings})
	if err != nil {
		return nil, err
	}
	return client, r.vacuumAndCheckpoint(ctx, client.Schema())
}

func (r *run) suggest(ctx context.Context, cart []string) ([]string, error) {
	rows, _ := r.pool.Query(ctx, "SELECT member FROM "+r.schema("related")+".related_to_all($1::text[], $2::integer)", cart, suggestions)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

func (report *RelatedReport) scoreRRWD(ctx context.Context, r *run, s *shop, tasks []task) (err error) {
	recommend := remembering(func(cart []int) []int {
		var members []string
		if err == nil {
			members, err = r.suggest(ctx, s.keysOf(cart))
		}
		return s.known(members)
	})
	for _, t := range tasks {
		report.Tasks = append(report.Tasks, TaskScore{Task: t.name, RRWD: t.ndcg(recommend)})
	}
	report.Bestsellers.RRWD = s.bestsellerShare(recommend)
	return err
}

func (report *RelatedReport) scorePeers(ctx context.Context, log func(string), s *shop, tasks []task) error {
	report.Bestsellers.Counts = s.bestsellerShare(s.counts())
	var previous string
	for name, recommend := range s.peers() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if name != previous {
			log("Scoring " + name + ".")
		}
		previous, recommend = name, remembering(recommend)
		for i, t := range tasks {
			report.Tasks[i].addPeer(name, t.ndcg(recommend))
		}
	}
	return nil
}

func (t *TaskScore) addPeer(name string, ndcg float64) {
	i := slices.IndexFunc(t.Peers, func(p PeerScore) bool { return p.Name == name })
	if i < 0 {
		i, t.Peers = len(t.Peers), append(t.Peers, PeerScore{Name: name})
	}
	t.Peers[i].NDCG = max(t.Peers[i].NDCG, ndcg)
	if ndcg > 0 && !slices.ContainsFunc(t.Peers, func(p PeerScore) bool { return p.NDCG > ndcg }) {
		t.OfBest = t.RRWD / ndcg
	}
}

// remembering answers each cart once, since the questions are drawn with repeats.
func remembering(recommend recommender) recommender {
	shelves := map[string][]int{}
	return func(cart []int) []int {
		key := fmt.Sprint(cart)
		if _, known := shelves[key]; !known {
			shelves[key] = recommend(cart)
		}
		return shelves[key]
	}
}
