package e2e_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

func TestRowOnWhichTheConditionRaisesIsUnusable(t *testing.T) {
	t.Parallel()
	for where, unusable := range map[string]int{
		"10 / quantity > 0": 1,
		"k IN (SELECT id FROM rrwd.orders WHERE 10 / total > 0)":              2,
		"k NOT IN (SELECT o.id FROM rrwd.orders AS o WHERE 10 / o.total = 0)": 2,
	} {
		g := newGraph(t)
		g.exec(`CREATE TABLE rrwd.orders (id int PRIMARY KEY, total int); INSERT INTO rrwd.orders VALUES (1, 1), (2, 0), (3, 99);
			CREATE TABLE rrwd.t (k int REFERENCES rrwd.orders, item text, quantity int); CREATE INDEX ON rrwd.t (k)`)
		g.follow(rrwd.FollowedTable{Basket: "k", Item: "item", Where: where})
		g.exec("ALTER TABLE rrwd.t RENAME quantity TO amount")
		g.exec("INSERT INTO rrwd.t VALUES (1, 'a', 1), (1, 'b', 1), (2, 'a', 1), (2, 'b', 0), (3, 'c', 99)")
		for _, then := range []string{"SELECT", "VACUUM FULL rrwd.t"} {
			g.exec(then)
			g.updateTo("a-b:1")
			assert.EqualValues(t, unusable, g.status().UnusableRows, where)
			g.verify()
		}
		g.exec("UPDATE rrwd.t SET amount = 1 WHERE k = 2; UPDATE rrwd.orders SET total = 1 WHERE id = 2")
		g.updateTo("a-b:2")
		assert.Zero(t, g.status().UnusableRows)
	}
}

func TestReferencedKeyMayBeSpelledOtherwise(t *testing.T) {
	t.Parallel()
	for keyType, keys := range map[string][2]string{"citext": {"AB", "ab"}, "numeric": {"1.0", "1.00"}} {
		for _, then := range []string{"SELECT", "DROP VIEW rrwd.follow_all_rows"} { // as after a migration without rights to the table
			g := newGraph(t)
			g.exec(`CREATE EXTENSION IF NOT EXISTS citext SCHEMA public;
				CREATE TABLE rrwd.orders (id ` + keyType + ` PRIMARY KEY, open boolean); INSERT INTO rrwd.orders VALUES ('` + keys[0] + `', true);
				CREATE TABLE rrwd.t (k ` + keyType + ` REFERENCES rrwd.orders, item text); CREATE INDEX ON rrwd.t (k);
				INSERT INTO rrwd.t SELECT '` + keys[1] + `', unnest('{a,b}'::text[])`)
			g.follow(rrwd.FollowedTable{Basket: "k", Item: "item", Where: "k IN (SELECT id FROM rrwd.orders WHERE open)"})
			g.exec(then)
			g.exec("UPDATE rrwd.orders SET open = false")
			assert.Zero(t, g.update().Vertices, keyType)
			g.exec("UPDATE rrwd.orders SET open = true")
			assert.Equal(t, then != "SELECT", g.updateTo("a-b:1").Loaded)
		}
	}
}

func TestConditionsAreCheckedWithoutStandardStrings(t *testing.T) {
	t.Parallel()
	pgtest.NeedsSession(t, "it changes a setting")
	config := pgtest.PoolConfig()
	config.ConnConfig.RuntimeParams["standard_conforming_strings"] = "off"
	pool, err := pgxpool.NewWithConfig(background, config)
	require.NoError(t, err)
	defer pool.Close()
	g := newGraph(t).withOrderLines()
	g.Client, err = rrwd.New(pool, rrwd.Options{Schema: g.Schema()})
	require.NoError(t, err)
	for where, problem := range map[string]string{"random() < 1": "uses random", "k IN (SELECT k FROM rrwd.t)": "subquery", "t IS NULL": "whole rows"} {
		_, err := g.Follow(background, g.located(rrwd.FollowedTable{Basket: "k", Item: "item", Where: where}), rrwd.FollowOptions{})
		assert.ErrorContains(t, err, problem)
	}
	g.follow(rrwd.FollowedTable{Basket: "k", Item: "item", Where: `item <> E'\\' AND 1 / k > 0`})
	g.exec(`INSERT INTO rrwd.t VALUES (1, '\'), (0, 'c')`)
	g.updateTo("a-b:1")
}
