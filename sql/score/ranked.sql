{# The ranked plan: a row for each source row and class, of which the best is kept. Given the
   pivoted plan's scores, it ranks those. #}
{% from "score/_terms.sql" import class_constants, joins_for, pass_on, term_of %}
{% set how = engine.ranks_rows_by %}
{% set sums = stages if plan == "ranked" else [] %}
{% set rows = "nbsql_inputs" if plan == "ranked" else "nbsql_scores" %}
{# A window has no outer row to come back to, so the source's columns travel along. #}
{% set along = {"window": carried + ["_row"], "lateral_on_number": ["_row"], "lateral": []}[how] %}
{% set per_row = "PARTITION BY _row" if how == "window" else "" %}
{% set best_first = "ORDER BY " ~ sql.ceil_of_negative("_gap / " ~ tie | literal) ~ " DESC, _class" %}
{% set results = ["_class", "_probability"] + probabilities | numbered("_probability_{}") + (["_rank"] if top else []) %}

{%- macro add_up_scores() %}
nbsql_sum_0 AS (
    SELECT {{ sql.small(["c"]) }}
        {{ pass_on(along + (inputs if sums else [])) }}c.class_id AS _class,
{% if sums %}
        c.log_prior AS _score
{% else %}
        CASE c.class_id{% for k in classes %} WHEN {{ k }} THEN r._score_{{ k }}{% endfor %} END AS _score
{% endif %}
    FROM {{ "" if how == "lateral" else rows ~ " AS r CROSS JOIN " }}nbsql_classes AS c
)
{%- for stage in sums %},
nbsql_sum_{{ stage.number }} AS (
{% filter fence %}
    SELECT {{ sql.small(stage.terms | rejectattr("shape", "eq", "quadratic") | rejectattr("mapped") | map(attribute="alias") | list + (["g"] if stage.quadratics else [])) }}
        {{ pass_on(along + stage.later_inputs) }}r._class,
        r._score
{% for term in stage.terms %}
            + {{ term_of(term) }}
{% endfor %}
            AS _score
    FROM nbsql_sum_{{ stage.number - 1 }} AS r
{{ joins_for(p, stage, "r._class") -}}
{% endfilter %}
)
{%- endfor %}
{% endmacro %}

{%- macro softmax() %}
    SELECT
        {{ pass_on(along) }}_class, _probability
{%- for k in probabilities %},
        MAX(CASE WHEN _class = {{ k }} THEN _probability END) OVER ({{ per_row }}) AS _probability_{{ k }}
{%- endfor %}
{% if top or how == "window" %},
        ROW_NUMBER() OVER ({{ per_row }} {{ best_first }}) AS _rank
{%- endif %}

    FROM (
        SELECT {{ pass_on(along) }}_class, _gap, {{ sql.exp("_gap") }} / SUM({{ sql.exp("_gap") }}) OVER ({{ per_row }}) AS _probability
        FROM (
            SELECT {{ pass_on(along) }}_class, _score - MAX(_score) OVER ({{ per_row }}) AS _gap
            FROM nbsql_sum_{{ sums | length }} AS r
{% if how == "lateral_on_number" %}
            WHERE r._row = source_row._row
{% endif %}
        ) AS r
    ) AS r
{% endmacro %}

{%- for stage in sums if stage.quadratics %}
{{ class_constants(p, stage) }},
{% endfor %}
{% if how != "lateral" %}
-- Each class's score: its log prior plus each feature's log-likelihood.
{{ add_up_scores() | trim }},
{% endif %}
nbsql_predictions AS (
{% if how == "window" %}
    SELECT {{ pass_on(carried) }}{{ results | join(", ") }}
    FROM (
{{ softmax() }}    ) AS r
    WHERE _rank {{ "<= " ~ top if top else "= 1" }}
{% else %}
{% set outer = "r" if how == "lateral" else "source_row" %}
    SELECT {% for name in carried %}{{ outer }}.{{ name }}, {% endfor %}best.{{ results | join(", best.") }}
    FROM {{ rows }} AS {{ outer }}
    CROSS JOIN LATERAL (
{% if how == "lateral" %}
WITH {{ add_up_scores() }}
{% endif %}
{{ softmax() }}    -- Scores this close to the best are tied, and the first class wins.
    {{ best_first }}
    LIMIT {{ top or 1 }}
    ) AS best
{% endif %}
)
