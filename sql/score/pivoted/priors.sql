{# One row with each class's log prior. #}
SELECT
{% for k in classes %}
    MAX(CASE WHEN class_id = {{ k }} THEN log_prior END) AS _score_{{ k }},
{% endfor %}
    0 * COUNT(*) AS zero
FROM nbsql_classes
