-- A setting of crowds that has its old default takes the new one.
UPDATE state SET settings = settings || (
    SELECT coalesce(jsonb_object_agg(name, new_default), '{}')
    FROM (VALUES
        ('stop_words', '"english"'::jsonb, '"auto"'::jsonb),
        ('profile_half_life', '"2d10h"', '"1h"'),
        ('signature_bits', '23', '64'),
        ('prefix_trees', '13', '24')
    ) AS changed (name, old_default, new_default)
    WHERE settings -> name = old_default
);
