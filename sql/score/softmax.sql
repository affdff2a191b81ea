{# From a score column for each class to the winner and the probabilities. #}
{% from "score/_terms.sql" import pass_on %}
{% set scores = classes | numbered("_score_{}") %}
{% set odds = classes | numbered("_odds_{}") %}
{# With few classes, repeating an expression costs less than a fence around it. #}
{% macro fence_if_many() %}{{ caller() | fence if classes | length > 3 else caller() }}{% endmacro %}
nbsql_best AS (
{% call fence_if_many() %}
    SELECT {{ pass_on(carried + scores) }}{{ scores | greatest }} AS _best
    FROM nbsql_scores AS r
{% endcall %}
),
nbsql_odds AS (
{% call fence_if_many() %}
    SELECT
        {{ pass_on(carried) }}
{% for score in scores %}
        {{ sql.exp(score ~ " - _best") }} AS _odds_{{ loop.index0 }},
{% endfor %}
        -- The first class wins a tie.
        CASE{% for score in scores %} WHEN {{ score }} - _best > -{{ tie | literal }} THEN {{ loop.index0 }}{% endfor %} END AS _class
    FROM nbsql_best AS r
{% endcall %}
),
nbsql_totals AS (
{% call fence_if_many() %}
    SELECT {{ pass_on(carried + odds) }}_class, {{ odds | added }} AS _total
    FROM nbsql_odds AS r
{% endcall %}
),
nbsql_predictions AS (
    SELECT
        {{ pass_on(carried) }}
{% for k in probabilities %}
        _odds_{{ k }} / _total AS _probability_{{ k }},
{% endfor %}
        _class,
        CASE _class{% for k in classes %} WHEN {{ k }} THEN _odds_{{ k }}{% endfor %} END / _total AS _probability
    FROM nbsql_totals AS r
)
