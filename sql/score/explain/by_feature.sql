{# A row for each source row and feature, and as number 0 one for the prior, which ranks last. #}
SELECT{{ sql.small(["w"]) }}
    {{ carried }}
    w.feature AS _feature,
    {{ sql.nth("w.number", [sql.exact("NULL")] + values, 0) }} AS _value,
    {{ sql.nth("w.number", evidences, 0) }} AS _evidence,
    CASE WHEN w.number = 0 THEN {{ evidences | length }} ELSE {{ sql.rank_in("_order", "w.number", values | length) }} END AS _rank
FROM {{ previous }} AS r
CROSS JOIN {{ sql.rows(["number", "feature"], names) }} AS w
