{# nbsql_outcomes: how often each label got each prediction. A stored one need not be a class. #}
nbsql_outcomes AS (
    SELECT r._actual AS actual, {{ "r._predicted" if is_stored else "c.label" }} AS predicted, r.row_count{{ and_per }}
    FROM (
{% set keys = "_actual, " ~ ("_predicted" if is_stored else "_class") ~ and_per %}
        SELECT {{ keys }}, {{ sql.as_integer("SUM(" ~ observations ~ ")") }} AS row_count
        FROM {{ judged }} AS r
        WHERE {{ has_label }}
        GROUP BY {{ keys }}
    ) AS r
{% if not is_stored %}
    JOIN nbsql_labels AS c ON c.class_id = r._class
{% endif %}
)
