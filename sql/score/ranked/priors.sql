{# A row for each source row and class. It starts from the prior, or from the pivoted plan's score. #}
SELECT{{ sql.small(["c"]) }}
    {{ carried }} c.class_id AS _class,
{% if is_scored %}
    CASE c.class_id{% for k in classes %} WHEN {{ k }} THEN r._score_{{ k }}{% endfor %} END AS _score
{% else %}
    c.log_prior AS _score
{% endif %}
FROM {% if previous %}{{ previous }} AS r CROSS JOIN {% endif %}nbsql_classes AS c
