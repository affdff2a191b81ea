{# nbsql_outcomes: how often each label got each prediction. #}
nbsql_outcomes AS (
    SELECT r._actual AS actual, c.label AS predicted, r.row_count
    FROM (
        SELECT _actual, _class, {{ sql.as_integer("SUM(" ~ observations ~ ")") }} AS row_count
        FROM {{ judged }} AS r
        WHERE {{ has_label }}
        GROUP BY _actual, _class
    ) AS r
    JOIN nbsql_labels AS c ON c.class_id = r._class
)
