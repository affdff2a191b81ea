{# A feature's rank is one more than the number of stronger ones. The prior comes last. #}
SELECT
    {{ carried }}
    CASE WHEN _number = 0 THEN {{ strengths | length + 1 }} ELSE 1 + {{ strengths | numbered("CASE WHEN {} > " ~ own ~ " THEN 1 ELSE 0 END") | added }} END AS _rank
FROM {{ previous }} AS r
