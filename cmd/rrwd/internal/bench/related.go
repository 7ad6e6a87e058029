package bench

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd"
)

const (
	suggestions  = 10
	holdOutEvery = 5
	largeBasket  = 100 // items; a basket with more is large
	rankBatch    = 1000
)

// A Precision compares two rankings. For each item of a held-out basket it takes the share of ten
// suggestions that are in that basket, and averages.
type Precision struct {
	Baskets       string  `json:"baskets"` // which ones took part
	Learnt        int     `json:"learnt"`
	HeldOut       int     `json:"held_out"`
	HeaviestEdges float64 `json:"heaviest_edges"`
	Related       float64 `json:"related"`
}

// A basket is distinct items, sorted.
type basket []string

// Related measures how well related predicts baskets that it has not seen: first without the large
// baskets, and then, if there are any, with them. It holds all items in memory.
func Related(ctx context.Context, config Config, items iter.Seq2[rrwd.BasketItem, error], settings func(*rrwd.Settings) error) ([]Precision, error) {
	baskets, err := groupBaskets(items)
	if err != nil {
		return nil, err
	}
	all := basketsUpTo(baskets, math.MaxInt)
	if len(all) < holdOutEvery {
		return nil, fmt.Errorf("it takes at least %d baskets of two or more items, and there are %d", holdOutEvery, len(all))
	}
	var results []Precision
	err = withScratchSpace(ctx, config, func(r *run) error {
		trial := func(name string, baskets []basket) error {
			r.Log(fmt.Sprintf("Measuring on %d baskets of %s.", len(baskets), name))
			result, err := r.precision(ctx, baskets, settings)
			result.Baskets = name
			results = append(results, result)
			return err
		}
		small := basketsUpTo(all, largeBasket)
		if len(small) >= holdOutEvery {
			if err := trial(fmt.Sprintf("2 to %d items", largeBasket), small); err != nil {
				return err
			}
		}
		if len(small) == len(all) {
			r.Log(fmt.Sprintf("No basket has over %d items, so there is no second trial.", largeBasket))
			return nil
		}
		return trial("2 or more items", all)
	})
	return results, err
}

// groupBaskets returns the baskets in the order of their first rows.
func groupBaskets(items iter.Seq2[rrwd.BasketItem, error]) ([]basket, error) {
	var baskets []basket
	positions := make(map[string]int)
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		position, known := positions[item.Basket]
		if !known {
			position, baskets = len(baskets), append(baskets, nil)
			positions[strings.Clone(item.Basket)] = position
		}
		baskets[position] = append(baskets[position], strings.Clone(item.Item))
	}
	for i, b := range baskets {
		slices.Sort(b)
		baskets[i] = slices.Compact(b)
	}
	return baskets, nil
}

func basketsUpTo(baskets []basket, most int) []basket {
	return slices.DeleteFunc(slices.Clone(baskets), func(b basket) bool { return len(b) < 2 || len(b) > most })
}

func (r *run) precision(ctx context.Context, baskets []basket, settings func(*rrwd.Settings) error) (Precision, error) {
	var learnt, heldOut []basket
	for i, b := range baskets {
		if (i+1)%holdOutEvery == 0 {
			heldOut = append(heldOut, b)
		} else {
			learnt = append(learnt, b)
		}
	}
	schema := r.schema("related_" + strconv.Itoa(len(baskets)))
	if err := r.learn(ctx, schema, learnt, settings); err != nil {
		return Precision{}, err
	}
	heaviest, heaviestErr := r.score(ctx, heldOut,
		"SELECT target FROM "+schema+`.edges WHERE source = item ORDER BY weight DESC, target COLLATE "C" LIMIT $2::integer`)
	related, err := r.score(ctx, heldOut, "SELECT member FROM "+schema+".related(item, $2::integer)")
	return Precision{Learnt: len(learnt), HeldOut: len(heldOut), HeaviestEdges: heaviest, Related: related}, errors.Join(heaviestErr, err)
}

func (r *run) learn(ctx context.Context, schema string, baskets []basket, settings func(*rrwd.Settings) error) error {
	client, err := r.client(schema)
	if err != nil {
		return err
	}
	if err := client.CreateDatabaseTables(ctx); err != nil {
		return err
	}
	_, err = client.ImportBaskets(ctx, func(yield func(rrwd.BasketItem, error) bool) {
		for i, b := range baskets {
			for _, item := range b {
				if !yield(rrwd.BasketItem{Basket: strconv.Itoa(i), Item: item}, nil) {
					return
				}
			}
		}
	}, rrwd.ImportOptions{Settings: settings})
	return err
}

// score returns the precision of a query that makes suggestions for "item". Those that it cannot
// make, as for an item that is new, count as misses.
func (r *run) score(ctx context.Context, heldOut []basket, query string) (float64, error) {
	items := slices.Concat(heldOut...)
	asked := len(items)
	slices.Sort(items)
	suggested := make(map[string][]string)
	for batch := range slices.Chunk(slices.Compact(items), rankBatch) {
		var item string
		var members []string
		rows, _ := r.pool.Query(ctx, "SELECT item, ARRAY("+query+") FROM unnest($1::text[]) AS item", []string(batch), suggestions)
		if _, err := pgx.ForEachRow(rows, []any{&item, &members}, func() error {
			suggested[item] = members
			return nil
		}); err != nil {
			return 0, err
		}
	}
	hits := 0
	for _, b := range heldOut {
		for _, item := range b {
			for _, member := range suggested[item] {
				if _, found := slices.BinarySearch(b, member); found {
					hits++
				}
			}
		}
	}
	return float64(hits) / float64(asked*suggestions), nil
}
