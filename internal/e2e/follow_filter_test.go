package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

func TestTriggersNoteOnlyRowsThatCanMatter(t *testing.T) {
	t.Parallel()
	g := newGraph(t).withShop()
	g.exec(`CREATE TYPE rrwd.channel AS ENUM ('web', 'till');
		CREATE FUNCTION rrwd.fails(int) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RAISE division_by_zero; END';
		ALTER TABLE rrwd.t ADD "Shop" int, ADD land varchar(20), ADD via rrwd.channel, ADD price numeric, ADD gift boolean`)
	const insert = `INSERT INTO rrwd.t VALUES (2, 1, 1, 'fr', 'web', 5, false), (2, 2, 1, 'de', 'web', 0, false),
		(3, 1, 0, 't.k) AND (''', 'till', 2.5, true), (3, 2, NULL, NULL, NULL, NULL, NULL)`
	for _, c := range []struct {
		where           string
		noted, unusable int64
	}{
		{`"Shop" = 1`, 2, 0},
		{`t.land IN ('fr', 'es') OR gift`, 2, 0},
		{`land = 't.k) AND ('''`, 1, 0},
		{`orders.open AND (via = 'web' AND price BETWEEN 1 AND 9) -- and so on`, 1, 0},
		{`k IN (SELECT id FROM rrwd.orders WHERE open AND id > 2) AND NOT gift`, 2, 0},
		{`1 / coalesce(price, 0) > 0 AND "Shop" = 1`, 2, 1},
		{`"Shop" = 1 OR orders.open`, 4, 0},
		{`1 / "Shop" = 1`, 4, 1},
		{`rrwd.fails("Shop")`, 4, 4},
	} {
		g.exec("DELETE FROM rrwd.t")
		table := rrwd.FollowedTable{Table: g.qualify("rrwd.t"), Basket: "k", Item: "item", Where: g.qualify(c.where)}
		_, err := g.Follow(background, table, rrwd.FollowOptions{Replace: true})
		require.NoError(t, err, c.where)
		g.exec(insert)
		assert.Equal(t, c.noted, g.status().Queued, c.where)
		g.update()
		assert.Equal(t, c.unusable, g.status().UnusableRows, c.where)
		g.verify()
	}
}

func TestFilteredTriggersSurviveRenamingAndAreWatched(t *testing.T) {
	t.Parallel()
	g := newGraph(t).withShop()
	g.follow(rrwd.FollowedTable{Basket: "k", Item: "item", Where: "item < 3"})
	g.exec("ALTER TABLE rrwd.t RENAME item TO sku; UPDATE rrwd.t SET sku = 4 WHERE sku = 5; DELETE FROM rrwd.t WHERE sku = 4")
	assert.Zero(t, g.status().Queued)
	g.exec("INSERT INTO rrwd.t VALUES (1, 4); UPDATE rrwd.t SET sku = 0 WHERE sku = 4")
	g.updateTo("0-1:1 0-2:1 1-2:1")
	g.exec("UPDATE rrwd.t SET sku = 3 WHERE sku = 1")
	g.updateTo("0-2:1")

	trigger := value[string](g, "SELECT tgname::text FROM pg_trigger WHERE tgrelid = $1::regclass AND tgname LIKE '%new_rows'", g.qualify("rrwd.t"))
	g.exec("DROP TRIGGER " + trigger + " ON rrwd.t")
	_, err := g.Update(background)
	require.ErrorIs(t, err, rrwd.ErrFollowBroken)
}
