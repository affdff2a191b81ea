{# One row with a list of all classes: each one's prior, and the constants of its curves. #}
SELECT list(c ORDER BY class_id ASC) AS classes
FROM (
    SELECT * EXCLUDE (label)
    FROM nbsql_classes
{% if terms %}
    JOIN (
        SELECT class_id, flatten(list([curvature, slope, height] ORDER BY feature_id ASC)) AS coefficients
        FROM {{ p.tables.gaussians }} AS learned
        WHERE version_id = {{ p.version_id }} AND feature_id IN ({{ terms | map(attribute="id") | join(", ") }})
        GROUP BY class_id
    ) USING (class_id)
{% endif %}
{% if curves %}
    JOIN ({{ curves }}) USING (class_id)
{% endif %}
) AS c
