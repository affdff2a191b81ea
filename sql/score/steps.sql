{# From a source's rows to nbsql_predictions, by either plan. #}
{% from "score/_terms.sql" import clipped, distance, of_version %}
{% set plan, top, how = choice.plan, choice.top, p.ranks_rows_by %}
{% set numbered = (plan == "ranked" or top or bags) and how != "lateral" %}
{% include "score/_version.sql" %}
{% if numbers %}
nbsql_ranges AS (
    SELECT
        0 * COUNT(*) AS zero,
{% for _, term in numbers %}
        MAX(CASE WHEN feature_id = {{ term.id }} THEN centre END) AS {{ term.alias }}_centre,
        MAX(CASE WHEN feature_id = {{ term.id }} THEN spread END) AS {{ term.alias }}_spread{{ "," if not loop.last }}
{% endfor %}
    FROM {{ p.tables.gaussians }} AS learned
    WHERE {{ of_version(p) }} AND class_id = 0
),
{% endif %}
-- Each feature's level or number. NULL is missing, and adds nothing to any class.
nbsql_inputs AS {{ sql.materialized if numbered and (bags or how == "lateral_on_number") }}(
{% set select %}
    SELECT{{ sql.small(["n"] if numbers else []) }}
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
{% for term in bags %}
{% set name, text = term.inputs[0].name, term.bag.text %}
{% if how == "lateral" %}
        {{ sql.words(term.bag, text) }} AS {{ name }},
{% else %}
        {{ sql.document_key(text) }} AS {{ name }},
        {{ text }} AS {{ name }}_text,
{% endif %}
{% endfor %}
        {{ sql.row_number if numbered else 0 }} AS _row
    FROM {{ source }} AS r
{% if numbers %}
    {{ sql.join_one("nbsql_ranges", "n", numbers[0][0]) }}
{% endif %}
{% if guard %}
    WHERE {{ guard }}
{% endif %}
{% endset %}
{{ (sql.as_large(select, "SELECT 1 FROM nbsql_classes WHERE log_prior > 1e300") if plan == "pivoted" else select) | fence }}),
{% if plan == "pivoted" %}
{% include "score/pivoted.sql" %}
{% endif %}
{% include "score/ranked.sql" if plan == "ranked" or top else "score/softmax.sql" %}
