package bench

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"strconv"

	"golang.org/x/sync/errgroup"
)

const (
	readCalls    = 5000
	queueClients = 8
	queueCalls   = 20_000 // in each of the rounds
	queueRounds  = 3
)

const pointReadWork = "P: a SELECT by primary key"

// pointRead returns the statement of yardstick P.
func pointRead(table string) string {
	return "SELECT weight FROM " + table + " WHERE source = $1 AND target = $2"
}

// query runs a statement and reads its rows.
func (s *subject) query(sql string, args ...any) error {
	rows, _ := s.pool.Query(s.ctx, sql, args...)
	rows.Close()
	return rows.Err()
}

// measureReads times calls for random vertices. The calls take turns, so that they share any noise.
func (s *subject) measureReads() error {
	var keys []string
	err := s.pool.QueryRow(s.ctx, "SELECT ARRAY(SELECT key FROM "+s.schema+".vertices ORDER BY random() LIMIT $1)", readCalls).Scan(&keys)
	if err != nil {
		return err
	}
	plain := s.run.schema("plain") + ".plain_edges"
	var pairs [][]int64
	err = s.pool.QueryRow(s.ctx, "SELECT ARRAY(SELECT ARRAY[source, target] FROM "+plain+" ORDER BY random() LIMIT $1)", readCalls).Scan(&pairs)
	if err != nil {
		return err
	}
	key := func(round int) string { return keys[round%len(keys)] }
	calls := []struct {
		work  string
		call  func(round int) error
		times samples
	}{
		{work: pointReadWork, call: func(round int) error {
			pair := pairs[round%len(pairs)]
			return s.query(pointRead(plain), pair[0], pair[1])
		}},
		{work: "same_cluster in SQL", call: func(round int) error {
			return s.query("SELECT * FROM "+s.schema+".same_cluster($1::text)", key(round))
		}},
		{work: "one vertex of clusters in SQL", call: func(round int) error {
			return s.query("SELECT * FROM "+s.schema+".clusters WHERE vertex = $1", key(round))
		}},
		{work: "GetSameCluster in Go", call: func(round int) error {
			_, err := s.client.GetSameCluster(s.ctx, key(round), 5)
			return err
		}},
		{work: "same_cluster at level 0, below min_level", call: func(round int) error {
			return s.query("SELECT * FROM "+s.schema+".same_cluster($1::text, 0)", key(round))
		}},
		{work: "related in SQL", call: func(round int) error { return s.related(key(round)) }},
	}
	for round := range 2 * readCalls {
		for i := range calls {
			if round == readCalls { // the first pass brought every row into the cache
				calls[i].times = nil
			}
			if err := calls[i].times.time(func() error { return calls[i].call(round % readCalls) }); err != nil {
				return err
			}
		}
	}
	var yardstick float64
	for _, c := range calls {
		median := s.record(c.work+", median", Row{Value: c.times.quantile(0.5), Unit: "s"}, yardstick, "P")
		yardstick = cmp.Or(yardstick, median)
	}
	return s.worstRelated(keys, yardstick)
}

// measureQueueing compares update_edge with INSERTs into a table that has one index.
func (s *subject) measureQueueing() error {
	table := s.run.schema("plain") + ".plain_queue"
	err := s.query("CREATE TABLE " + table + " (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, source text, target text, weight float8)")
	var plain, queued samples
	for round := 0; round < queueRounds && err == nil; round++ {
		err = errors.Join(
			plain.time(func() error { return s.write("INSERT INTO " + table + " (source, target, weight) VALUES ($1, $2, $3)") }),
			queued.time(func() error { return s.write("SELECT " + s.schema + ".update_edge($1::text, $2::text, $3)") }),
		)
	}
	if err == nil {
		s.record("update_edge from 8 clients", Row{Value: queueCalls / queued.quantile(0.5), Unit: "/s"},
			queueCalls/plain.quantile(0.5), "plain INSERTs")
	}
	return err
}

func (s *subject) write(sql string) error {
	var clients errgroup.Group
	for range queueClients {
		clients.Go(func() (err error) {
			for i := 0; i < queueCalls/queueClients && err == nil; i++ {
				err = s.query(sql, strconv.Itoa(rand.IntN(s.Items)), strconv.Itoa(rand.IntN(s.Items)), 1.0)
			}
			return err
		})
	}
	return clients.Wait()
}
