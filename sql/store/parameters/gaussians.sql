{# Each class's log normal density, as a parabola in d = (x - origin) / scale. #}
{% macro corrected(variance, weight) -%}
{% if options.variance == "sample" -%}
CASE WHEN {{ weight }} > 1 + 1e-12 THEN {{ variance }} * ({{ weight }} / ({{ weight }} - 1)) ELSE {{ variance }} END
{%- else %}{{ variance }}{% endif %}
{%- endmacro %}
{# A number is measured from near 0 but never from 0, so that d is 0 or large enough to square. #}
{% macro off_zero(x, scale) -%}
CASE WHEN ABS({{ x }}) < 1e-30 * {{ scale }} THEN 1e-30 * {{ scale }} ELSE {{ x }} END
{%- endmacro %}
WITH nbsql_stats AS (
    SELECT
        feature_id, class_id, weight, mean, variance,
        weight / SUM(weight) OVER (PARTITION BY feature_id) AS share,
        MIN(mean) OVER (PARTITION BY feature_id) AS lowest
    FROM {{ tables.numeric_stats }} AS learned
    WHERE version_id = {{ version_id | literal }}
),
nbsql_centred AS (
    SELECT
        feature_id, weight, mean, variance, share,
        lowest + SUM(share * (mean - lowest)) OVER (PARTITION BY feature_id) AS centre
    FROM nbsql_stats
),
nbsql_overall AS (
    SELECT
        feature_id,
        MIN(centre) AS centre,
        SQRT({{ corrected("SUM(share * (variance + " ~ sql.square("mean - centre") ~ "))", "SUM(weight)") }}) AS spread
    FROM nbsql_centred
    GROUP BY feature_id
    -- A constant column adds nothing.
    HAVING MAX(variance) > 0 OR MAX(mean) - MIN(mean) > 1e-15 * MAX(ABS(mean))
),
nbsql_normals AS (
    SELECT
        o.feature_id, c.class_id, o.centre, o.spread,
        COALESCE(s.mean, o.centre) AS mean,
        CASE
            WHEN s.variance > 0 THEN {{ sql.greatest(["SQRT(" ~ corrected("s.variance", "s.weight") ~ ")", "1e-100 * o.spread"]) }}
            -- Its values are all equal, or it has none.
            WHEN s.weight > 1 THEN o.spread / SQRT(s.weight)
            ELSE o.spread
        END AS deviation
    FROM nbsql_overall AS o
    CROSS JOIN (SELECT class_id FROM {{ tables.class_counts }} AS learned WHERE version_id = {{ version_id | literal }}) AS c
    LEFT JOIN {{ tables.numeric_stats }} AS s
        ON s.version_id = {{ version_id | literal }} AND s.feature_id = o.feature_id AND s.class_id = c.class_id
),
-- One d for all classes is much faster, and is precise while none is narrow or far out.
nbsql_judged AS (
    SELECT
        feature_id, class_id, centre, spread, mean, deviation,
        MIN(CASE WHEN spread < 30 * deviation AND ABS(mean - centre) < 30 * deviation THEN 1 ELSE 0 END)
            OVER (PARTITION BY feature_id) AS shared
    FROM nbsql_normals
),
nbsql_axes AS (
    SELECT
        feature_id, class_id, spread, mean, deviation, shared,
        {{ off_zero("centre", "spread") }} AS centre,
        CASE WHEN shared = 1 THEN {{ off_zero("centre", "spread") }} ELSE {{ off_zero("mean", "deviation") }} END AS origin,
        CASE WHEN shared = 1 THEN spread ELSE deviation END AS scale
    FROM nbsql_judged
),
nbsql_parabolas AS (
    SELECT
        feature_id, class_id, centre, spread, shared, origin, scale,
        -0.5e0 * {{ sql.square("scale / deviation") }} AS curvature,
        (mean - origin) / deviation * (scale / deviation) AS slope,
        -0.5e0 * {{ sql.square("(mean - origin) / deviation") }} - LN(deviation / spread) AS height
    FROM nbsql_axes
)
SELECT
    p.feature_id, p.class_id, p.centre, p.spread, p.shared, p.origin, p.scale,
    -- What all classes share changes no probability. Without it, the first class needs no term.
{% for part in ["curvature", "slope", "height"] %}
    f.coefficient * (p.{{ part }} - p.shared * FIRST_VALUE(p.{{ part }}) OVER by_class) AS {{ part }},
{% endfor %}
    f.version_id
FROM nbsql_parabolas AS p
JOIN {{ tables.features }} AS f ON f.version_id = {{ version_id | literal }} AND f.feature_id = p.feature_id
WINDOW by_class AS (PARTITION BY p.feature_id ORDER BY p.class_id ASC)
