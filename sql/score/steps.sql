{# From a source's rows to nbsql_predictions, by either plan. #}
{% from "score/_terms.sql" import clipped, distance, of_version %}
{% set model = p.version.definition.model %}
{% set numbered = (plan == "ranked" or top) and engine.ranks_rows_by != "lateral" %}
{% if p.follows_log %}
-- The current version, if it is one that this text fits.
nbsql_version AS (
    SELECT CASE WHEN layout = {{ p.version.layout | literal }} THEN version_id END AS version_id
    FROM {{ p.tables.models }}
    WHERE model = {{ model | literal }}
    ORDER BY sequence DESC
    LIMIT 1
),
{% endif %}
nbsql_classes AS (
    SELECT c.class_id, {{ sql.typed("c.label", p.version.definition.label) }} AS label, c.log_prior
    FROM (SELECT 1 AS one) AS always
    LEFT JOIN {{ p.tables.log_priors }} AS c ON {{ of_version(p, "c") }}
    WHERE COALESCE(c.class_id, {{ sql.fail("nbsql: the model was retrained or dropped since this query was made", "c.class_id") }}) >= 0
),
{% if numbers %}
nbsql_ranges AS (
    SELECT
{% for _, term in numbers %}
        MAX(CASE WHEN feature_id = {{ term.id }} THEN centre END) AS {{ term.alias }}_centre,
        MAX(CASE WHEN feature_id = {{ term.id }} THEN spread END) AS {{ term.alias }}_spread{{ "," if not loop.last }}
{% endfor %}
    FROM {{ p.tables.gaussians }}
    WHERE {{ of_version(p) }} AND class_id = 0
),
{% endif %}
-- Each feature's level or number. NULL is missing, and adds nothing to any class.
nbsql_inputs AS {{ "MATERIALIZED " if numbered and engine.ranks_rows_by == "lateral_on_number" }}(
{% filter fence %}
    SELECT {{ sql.small(["n"] if numbers else []) }}
{% for alias, expression in expressions.items() %}
        {{ expression }}{{ " AS " ~ alias if expression != "r." ~ alias }},
{% endfor %}
{% for key, input in keys.items() %}
        {{ key.sql if input.is_integer else sql.level(key.sql, key.family) }} AS {{ input.name }},
{% endfor %}
{% for number, term in numbers %}
{% set centre, spread = "n." ~ term.alias ~ "_centre", "n." ~ term.alias ~ "_spread" %}
{% set x = clipped(number, centre, spread) %}
        {{ distance(x, centre, spread) if term.shared else x }} AS {{ term.inputs[0].name }},
{% endfor %}
        {{ sql.row_number if numbered else 0 }} AS _row
    FROM {{ source }} AS r
{% if numbers %}
    CROSS JOIN nbsql_ranges AS n
{% endif %}
{% if guard %}
    WHERE {{ guard }}
{% endif %}
{% endfilter %}
),
{% if plan == "pivoted" %}
{% include "score/pivoted.sql" %}
{% endif %}
{% include "score/ranked.sql" if plan == "ranked" or top else "score/softmax.sql" %}
