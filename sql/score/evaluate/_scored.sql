{# nbsql_scored: a row for each source row and class, which stands for n rows.
   A label that the model never saw shows as
   `unseen` beside the first class. #}
{% set class = "c.class_id" if wide else "r._class" %}
nbsql_scored AS (
{% filter fence %}
    SELECT{{ sql.small(["actual", "c"] if wide else ["actual"]) }}
        {{ class }} AS class_id,
        {{ observations }} AS n,
        {{ "0e0" if not has_probabilities else "CASE c.class_id" ~ classes | numbered(" WHEN {0} THEN r._probability_{0}") | join ~ " END" if wide else "r._probability" }} AS probability,
        CASE WHEN {{ "r._predicted = c.label" if is_stored else "r._class = c.class_id" if wide else "r._rank = 1" }} THEN 1 ELSE 0 END AS chosen,
        CASE WHEN actual.class_id = {{ class }} THEN 1 ELSE 0 END AS positive,
        CASE WHEN actual.class_id IS NULL AND {{ class }} = 0 THEN r._actual END AS unseen{{ and_per }}
    FROM {{ judged }} AS r
    LEFT JOIN nbsql_labels AS actual ON actual.label = r._actual
{% if wide %}
    CROSS JOIN nbsql_labels AS c
{% endif %}
    WHERE {{ has_label }}
{% endfilter %}
)
