{# From nbsql_evidence to nbsql_reasons, with the strongest witnesses for the subject as text. #}
{% from "score/_terms.sql" import pass_on %}
{% from "score/explain/_witnesses.sql" import reason_of, strength %}
{% set numbers = range(1, witnesses | length + 1) %}
{% set strengths = numbers | numbered("_strength_{}") %}
{% set places = [count, witnesses | length] | min %}
nbsql_strongest_0 AS (
{% filter fence %}
    SELECT
        {{ pass_on(kept + cells) }}
{% for n in numbers %}
        {{ strength("_evidence_" ~ n, n) }} AS _strength_{{ n }},
{% endfor %}
        0 AS _place_0
    FROM nbsql_evidence AS r
{% endfilter %}
),
{% for place in range(1, places + 1) %}
nbsql_strongest_{{ place }} AS (
{% filter fence %}
    SELECT
        {{ pass_on(kept + cells + strengths + range(1, place) | numbered("_place_{}")) }}
        {{ (strengths if loop.first else strengths | numbered("CASE WHEN {0} < _place_" ~ (place - 1) ~ " THEN {0} ELSE 0 END")) | greatest }} AS _place_{{ place }}
    FROM nbsql_strongest_{{ place - 1 }} AS r
{% endfilter %}
),
{% endfor %}
nbsql_reasons AS (
    SELECT
        {{ pass_on(kept) }}
{% for place in range(1, count + 1) %}
{% if place <= places %}
        CASE
            WHEN _place_{{ place }} < 1e-9 THEN NULL
{% for witness in witnesses %}
            WHEN _place_{{ place }} = _strength_{{ loop.index }} THEN {{ reason_of(witness) }}
{% endfor %}
        END
{%- else %}
        {{ sql.exact("NULL") }}
{%- endif %} AS _reason_{{ place }}{{ "," if not loop.last }}
{% endfor %}
    FROM nbsql_strongest_{{ places }} AS r
)
