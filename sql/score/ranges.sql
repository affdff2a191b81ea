{# One row with each number's mean and standard deviation. #}
SELECT
{% for term in numbers %}
    MAX(CASE WHEN feature_id = {{ term.id }} THEN centre END) AS {{ term.alias }}_centre,
    MAX(CASE WHEN feature_id = {{ term.id }} THEN spread END) AS {{ term.alias }}_spread,
{% endfor %}
    0 * COUNT(*) AS zero
FROM {{ p.tables.gaussians }} AS learned
WHERE version_id = {{ p.version_id }} AND class_id = 0
