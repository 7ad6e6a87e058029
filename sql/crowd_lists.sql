-- Each list skips $1 rows and returns $2, with the number of all as its last column. A time that is
-- NULL means the preview.

-- name: crowd_moment
WITH moment AS (
    SELECT as_of AS at, active, waiting FROM {schema}.crowd_status WHERE $1::timestamptz IS NULL AND as_of IS NOT NULL
    UNION ALL
    (SELECT snapshot_at, active, 0 FROM {schema}.crowd_snapshots WHERE snapshot_at <= $1 ORDER BY snapshot_at DESC LIMIT 1)
)
SELECT at, coalesce(active, 0), coalesce(waiting, 0),
    (SELECT max(snapshot_at) FROM {schema}.crowd_snapshots WHERE snapshot_at < at),
    (SELECT min(snapshot_at) FROM {schema}.crowd_snapshots WHERE snapshot_at > $1)
FROM (SELECT) AS one LEFT JOIN moment ON true;

-- name: crowd_cards
WITH moment AS (
    SELECT CASE WHEN $3::timestamptz IS NULL THEN (SELECT as_of FROM {schema}.crowd_status)
        ELSE (SELECT max(snapshot_at) FROM {schema}.crowd_snapshots WHERE snapshot_at <= $3) END AS at
), earlier AS MATERIALIZED (
    -- A map, since the planner expects a few crowds and would join them in a loop.
    SELECT jsonb_object_agg(crowd, size) AS sizes FROM {schema}.crowd_history WHERE snapshot_at = (
        SELECT max(snapshot_at) FROM {schema}.crowd_snapshots WHERE snapshot_at <= (SELECT at FROM moment) - interval '1 hour')
), found AS (
    SELECT number, crowd, count(*) AS size, (array_agg(author ORDER BY author COLLATE "C"))[:5] AS authors,
        count(*) - coalesce((SELECT (sizes -> crowd::text)::integer FROM earlier), 0) AS growth,
        (SELECT first_seen FROM {schema}.crowds AS c WHERE c.crowd = member.crowd) AS first_seen
    FROM (
        SELECT number, crowd, author FROM {schema}.current_crowds WHERE $3 IS NULL
        UNION ALL
        SELECT NULL, crowd, author FROM {schema}.crowd_members WHERE $3 IS NOT NULL AND snapshot_at = (SELECT at FROM moment)
    ) AS member
    WHERE $5::bigint IN (0, crowd)
    GROUP BY number, crowd HAVING $6 = '' OR bool_or(author = $6)
), page AS MATERIALIZED (
    SELECT *, count(*) OVER () AS total, row_number() OVER (ORDER BY CASE $4
        WHEN 'growth' THEN growth WHEN 'newest' THEN extract(epoch FROM first_seen) ELSE 0 END DESC NULLS FIRST, size DESC, crowd, number) AS place
    FROM found ORDER BY place OFFSET $1 LIMIT $2
)
SELECT coalesce(page.crowd, 0), size, growth, first_seen, topic.terms, coalesce(topic.texts, 0), authors, (
    SELECT coalesce(jsonb_agg({schema}.message_json(m) ORDER BY rank), '[]') FROM (
        SELECT * FROM {schema}.crowd_messages WHERE crowd = page.crowd
        UNION ALL
        SELECT * FROM {schema}.crowd_messages WHERE page.crowd IS NULL AND number = page.number
    ) AS m
), total
FROM page, LATERAL (
    (SELECT terms, texts FROM {schema}.current_crowds WHERE $3 IS NULL AND number = page.number LIMIT 1)
    UNION ALL
    SELECT terms, texts FROM {schema}.crowd_topics WHERE $3 IS NOT NULL AND snapshot_at = (SELECT at FROM moment) AND crowd = page.crowd
) AS topic
ORDER BY place;

-- name: crowd_authors_at
WITH member AS (
    SELECT number::bigint, crowd, author FROM {schema}.current_crowds WHERE $3::timestamptz IS NULL
    UNION ALL
    SELECT crowd, crowd, author FROM {schema}.crowd_members
    WHERE snapshot_at = (SELECT max(snapshot_at) FROM {schema}.crowd_snapshots WHERE snapshot_at <= $3)
)
SELECT author, count(*) OVER () FROM member
WHERE number = (SELECT number FROM member WHERE $4::bigint IN (0, crowd) AND $5 IN ('', author) LIMIT 1)
ORDER BY author COLLATE "C" OFFSET $1 LIMIT $2;

-- name: crowd_authors_ever
SELECT author, count(*) OVER () FROM (
    SELECT m.author FROM {schema}.crowds AS c
    JOIN {schema}.crowd_memberships AS m ON m.crowd = c.crowd AND m.first_seen BETWEEN c.first_seen - interval '24 hours' AND c.last_seen
    WHERE c.crowd = $3
    UNION
    SELECT author FROM {schema}.current_crowds WHERE crowd = $3
) AS member
ORDER BY author COLLATE "C" OFFSET $1 LIMIT $2;

-- name: crowds_about
-- $3 has a pattern for each word. A crowd is shown with the terms of its last match.
WITH topic AS (
    SELECT crowd, NULL::integer AS number, snapshot_at AS at, terms, NULL AS author, NULL::integer AS size FROM {schema}.crowd_topics
    UNION ALL
    SELECT crowd, CASE WHEN crowd IS NULL THEN number END, as_of, terms, min(author), size
    FROM {schema}.current_crowds GROUP BY crowd, number, as_of, terms, size
), found AS (
    SELECT crowd, min(at) AS first_seen, max(at) AS last_seen, max(author) AS author, max(size) AS size,
        (array_agg(array_to_string(terms, ' ') ORDER BY at DESC))[1] AS terms
    FROM topic WHERE translate(' ' || array_to_string(terms, ' '), '#@', '') LIKE ALL ($3::text[])
    GROUP BY crowd, number
)
SELECT coalesce(found.crowd, 0), CASE WHEN found.crowd IS NULL THEN author ELSE '' END, string_to_array(found.terms, ' '),
    greatest(found.size, c.peak_size) AS peak, found.first_seen, found.last_seen, count(*) OVER ()
FROM found LEFT JOIN {schema}.crowds AS c ON c.crowd = found.crowd
WHERE found.crowd IS NULL OR c.crowd IS NOT NULL
ORDER BY found.last_seen DESC, peak DESC, found.crowd, author OFFSET $1 LIMIT $2;

-- name: crowds_of_author
WITH found AS (
    SELECT crowd, min(first_seen) AS first_seen, max(last_seen) AS last_seen, max(terms) AS terms, max(size) AS size FROM (
        SELECT crowd, first_seen, last_seen, NULL AS terms, NULL::integer AS size FROM {schema}.crowd_memberships WHERE author = $3
        UNION ALL
        SELECT crowd, as_of, as_of, terms, size FROM {schema}.current_crowds WHERE author = $3
    ) AS stay GROUP BY crowd
)
SELECT coalesce(found.crowd, 0), CASE WHEN found.crowd IS NULL THEN $3 ELSE '' END, coalesce(found.terms, (
    SELECT terms FROM {schema}.crowd_topics AS t WHERE t.snapshot_at = found.last_seen AND t.crowd = found.crowd
), '{}'), coalesce(greatest(found.size, c.peak_size), 0), found.first_seen, found.last_seen, count(*) OVER ()
FROM found LEFT JOIN {schema}.crowds AS c ON c.crowd = found.crowd
ORDER BY found.last_seen DESC, found.crowd OFFSET $1 LIMIT $2;

-- name: search_authors
SELECT author, count(*) OVER () FROM (
    SELECT author FROM {schema}.crowd_memberships WHERE strpos(lower(author), lower($3)) > 0
    UNION
    SELECT author FROM {schema}.current_crowds WHERE strpos(lower(author), lower($3)) > 0
) AS found
ORDER BY author <> $3, strpos(lower(author), lower($3)) > 1, length(author), author COLLATE "C" OFFSET $1 LIMIT $2;
