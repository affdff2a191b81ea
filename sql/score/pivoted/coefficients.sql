{# One row with each class's parabolas in a list, for an inner product with _powers. #}
SELECT
{% for k in classes[1:] %}
    any_value(coefficients) FILTER (class_id = {{ k }}) AS coefficients_{{ k }},
{% endfor %}
FROM (
    SELECT class_id, flatten(list([curvature, slope, height] ORDER BY feature_id ASC)) AS coefficients
    FROM {{ p.tables.gaussians }} AS learned
    WHERE version_id = {{ p.version_id }} AND feature_id IN ({{ terms | map(attribute="id") | join(", ") }})
    GROUP BY class_id
)
