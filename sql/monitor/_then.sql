{# The model's figures, in the shape of nbsql_figures. #}
{% from "monitor/_levels.sql" import levels_of %}
{% set leveled = {} %}
{% set numbers = [] %}
{% for n, place in places.items() %}
{% set _ = numbers.append([n, place.feature_id]) if place.kind == "numeric" else leveled.update({n: place}) %}
{% endfor %}
    SELECT column_id, {{ ALL }} AS figure, {{ no_level }} AS level, weight AS then_value, row_count AS then_rows
    FROM (
        SELECT SUM(weight) AS weight, SUM(row_count) AS row_count
        FROM nbsql_classes AS c
        LEFT JOIN {{ p.tables.class_counts }} AS learned ON learned.version_id {{ p.is_version }} AND learned.class_id = c.class_id
    ) AS whole
    CROSS JOIN {{ sql.rows(["column_id"], places | batch(1)) }} AS watched
{% if leveled %}
    UNION ALL
    SELECT column_id, {{ when_date(PRESENT, LEVEL) }}, {{ when_date(no_level, "level") }}, weight, row_count
    FROM (
    {{ levels_of("(SELECT * FROM %s AS learned WHERE version_id %s)" | format(p.tables.value_counts, p.is_version), leveled) }}
    ) AS learned
{% endif %}
{% if numbers %}
    UNION ALL
    SELECT
        column_id, figure, {{ no_level }},
        CASE figure WHEN {{ PRESENT }} THEN s.weight WHEN {{ MEAN }} THEN COALESCE(g.centre, s.mean) ELSE COALESCE(g.spread, 0) END, 0
    FROM (
        SELECT feature_id, SUM(weight) AS weight, MIN(mean) AS mean
        FROM {{ p.tables.numeric_stats }} AS learned
        WHERE version_id {{ p.is_version }}
        GROUP BY feature_id
    ) AS s
    JOIN {{ sql.rows(["column_id", "feature_id"], numbers) }} AS watched ON watched.feature_id = s.feature_id
    -- A column that was constant has no curve.
    LEFT JOIN (
        SELECT feature_id, centre, spread FROM {{ p.tables.gaussians }} AS learned WHERE version_id {{ p.is_version }} AND class_id = 0
    ) AS g ON g.feature_id = s.feature_id
    CROSS JOIN {{ sql.rows(["figure"], [PRESENT, MEAN, DEVIATION] | batch(1)) }} AS figures
{% endif %}
