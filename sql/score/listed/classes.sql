{# One row with a list of all classes: each one's prior, and the constants of its curves. #}
{% from "score/terms/number.sql" import coefficients %}
SELECT list(c ORDER BY class_id ASC) AS classes
FROM (
    SELECT * EXCLUDE (label)
    FROM nbsql_classes
{% if terms %}
    JOIN ({{ coefficients(p, terms) }}) USING (class_id)
{% endif %}
{% if curves %}
    JOIN ({{ curves }}) USING (class_id)
{% endif %}
) AS c
