{# A tally's value counts, as rows of nbsql_value_counts. #}
SELECT
    {{ model | literal }} AS model,
    counts.feature_id, features.feature, counts.level, counts.second_level,
    classes.class_id, counts.label, counts.row_count, counts.weight,
    {{ version_id | literal }} AS version_id
FROM {{ value_counts }} AS counts
JOIN {{ sql.rows(["feature_id", "feature"], names) }} AS features ON features.feature_id = counts.feature_id
JOIN (
    SELECT {{ sql.join_key("label") }} AS label, class_id FROM {{ sql.rows(["label", "class_id"], class_ids) }} AS listed
) AS classes ON classes.label = {{ sql.join_key("counts.label") }}
