-- The queries that take back what came of a message or an author.

-- name: erase_messages
-- $1 and $2 are their authors and ids. The authors stay members of past crowds.
-- IS TRUE makes a subquery a hash lookup. As a join it would be a nested loop, since updates turn the other joins off.
WITH gone AS (
    SELECT * FROM unnest($1::text[], $2::text[]) AS gone (author, message_id)
), examples AS (
    DELETE FROM {schema}.crowd_examples WHERE author = ANY ($1) AND (author, message_id) IN (TABLE gone) IS TRUE
), rejected AS (
    DELETE FROM {schema}.rejected WHERE op = 'add_message' AND (source, target) IN (TABLE gone) IS TRUE
)
UPDATE {schema}.crowd_stays SET message_id = '' WHERE author = ANY ($1) AND (author, message_id) IN (TABLE gone) IS TRUE;

-- name: erase_authors
-- It returns the crowds that they were in.
WITH stays AS (
    DELETE FROM {schema}.crowd_stays WHERE author = ANY ($1) RETURNING crowd, since, until
), examples AS (
    DELETE FROM {schema}.crowd_examples WHERE author = ANY ($1)
), rejected AS (
    DELETE FROM {schema}.rejected WHERE {schema}.change_kind(op) = 'messages' AND source = ANY ($1)
), shrunk AS (
    UPDATE {schema}.crowd_lives AS life SET size = life.size - lost.members
    FROM (
        SELECT crowd, count(*) AS members FROM stays JOIN {schema}.crowd_lives USING (crowd)
        WHERE last_seen >= since AND last_seen < until GROUP BY crowd
    ) AS lost
    WHERE life.crowd = lost.crowd
)
SELECT DISTINCT crowd FROM stays;

-- name: erase_terms
-- Each term of $1 leaves the snapshots after its time in $2, and those crowds of $3 that have no member
-- left lose all their terms. Only the rows that change are written.
-- The terms are looked up in a JSON object, since a join would be a nested loop.
WITH gone AS MATERIALIZED (
    SELECT jsonb_object_agg(term, since ORDER BY since DESC) AS since_by_term, min(since) AS earliest
    FROM unnest($1::text[], $2::timestamptz[]) AS gone (term, since)
), emptied AS MATERIALIZED (
    SELECT crowd, first_seen FROM {schema}.crowd_lives AS life
    WHERE crowd = ANY ($3) AND NOT EXISTS (
        SELECT FROM {schema}.crowd_stays WHERE crowd = life.crowd AND since BETWEEN first_seen AND last_seen OFFSET 0
    )
), hit AS MATERIALIZED (
    SELECT at, c.crowd, array_agg(term) AS terms
    FROM {schema}.packed_snapshots, unnest(crowds, terms) AS c (crowd, joined), unnest(string_to_array(joined, ' ')) AS shown (term)
    WHERE at >= least((SELECT earliest FROM gone), (SELECT min(first_seen) FROM emptied))
        AND (at > ((SELECT since_by_term FROM gone) ->> term)::timestamptz OR c.crowd IN (SELECT crowd FROM emptied))
    GROUP BY at, c.crowd
), lives AS (
    UPDATE {schema}.crowd_lives AS life SET terms = {schema}.without_terms(life.terms, hit.terms)
    FROM hit WHERE life.crowd = hit.crowd AND life.last_seen = hit.at
)
UPDATE {schema}.packed_snapshots AS packed SET terms = ARRAY(
    SELECT {schema}.without_terms(joined, ARRAY(SELECT jsonb_array_elements_text(by_crowd -> crowd::text)))
    FROM unnest(packed.crowds, packed.terms) AS c (crowd, joined)
)
FROM (SELECT at, jsonb_object_agg(crowd, terms) AS by_crowd FROM hit GROUP BY at) AS changed
WHERE packed.at = changed.at;

-- name: take_message_basket
-- The row stays without its id and time, so that removing the author later still finds the tags.
UPDATE {schema}.message_baskets SET id = '', at = '-infinity' WHERE author = $1 AND id = $2 RETURNING basket, NULL::text[];

-- name: take_author_baskets
DELETE FROM {schema}.message_baskets WHERE author = $1 RETURNING basket, tags;

-- name: prune_message_baskets
WITH in_feed AS MATERIALIZED (SELECT key FROM {schema}.vertex_keys WHERE removed_in IS NOT NULL)
DELETE FROM {schema}.message_baskets WHERE at < $1 AND NOT EXISTS (SELECT FROM unnest(tags) AS tag WHERE tag IN (TABLE in_feed) IS TRUE);

-- name: erase_unused_keys
DELETE FROM {schema}.vertex_keys WHERE key = ANY ($1) AND removed_in IS NOT NULL RETURNING key;

-- name: cut_feed
-- The feed now lacks the rows of the erased keys, so its readers must copy the clusters again.
UPDATE {schema}.state SET changes_since = $1;
