{# From a score column for each class to the winner and the probabilities. #}
{% from "score/_terms.sql" import merit, pass_on %}
{% set scores = classes | numbered("_score_{}") %}
{% set odds = classes | numbered("_odds_{}") %}
{% set merits = classes | numbered("_merit_{}") %}
{% set rule, compares = choice.rule, choice.compares and classes | length > 2 %}
{% set subject = "_class" if choice.subject is none else choice.subject %}
{% set kept = carried + (scores + ["_best"] if rule or compares or choice.logarithms else []) %}
{# With few classes, repeating an expression costs less than a fence around it. #}
{% macro step(name, previous, columns) -%}
{% set select %}
    SELECT
        {{ pass_on(columns) }}
{{ caller() }}    FROM {{ previous }} AS r
{% endset %}
{{ name }} AS (
{{ select | fence if classes | length > 3 or rule or compares else select }}),
{%- endmacro %}
{# The first class wins a tie. #}
{% macro first_near(columns, best, but=none) -%}
CASE{% for column in columns %} WHEN {{ column }} - {{ best }} > -{{ tie | literal }}{{ " AND " ~ but ~ " <> " ~ loop.index0 if but is not none }} THEN {{ loop.index0 }}{% endfor %} END
{%- endmacro %}
{% call step("nbsql_best", "nbsql_scores", carried + scores) %}
        {{ scores | greatest }} AS _best
{% endcall %}

{% call step("nbsql_odds", "nbsql_best", kept) %}
{% for score in scores %}
        {{ sql.exp(score ~ " - _best") }} AS _odds_{{ loop.index0 }},
{% endfor %}
        {{ first_near(scores, "_best") }} AS _class
{% endcall %}

{% call step("nbsql_totals", "nbsql_odds", kept + odds + ["_class"]) %}
        {{ odds | added }} AS _total
{% endcall %}

{% set kept = kept + odds + ["_total"] %}
{% if rule %}
{% call step("nbsql_merits", "nbsql_totals", kept) %}
{% for k in classes %}
        {{ merit(rule, k, scores[k] ~ " - _best", odds[k] ~ " / _total", "_odds_{} / _total") }} AS _merit_{{ k }}{{ "," if not loop.last }}
{% endfor %}
{% endcall %}

{% call step("nbsql_most_merit", "nbsql_merits", kept + merits) %}
        {{ merits | greatest }} AS _most
{% endcall %}

{% call step("nbsql_decided", "nbsql_most_merit", kept) %}
        {{ first_near(merits, "_most") }} AS _class
{% endcall %}

{% endif %}
{% set decided = "nbsql_decided" if rule else "nbsql_totals" %}
{% if compares %}
{% call step("nbsql_compared", decided, kept + ["_class"]) %}
        {{ classes | numbered("CASE WHEN " ~ subject ~ " = {0} THEN -1e300 ELSE _score_{0} END") | greatest }} AS _next
{% endcall %}

{% endif %}
nbsql_predictions AS (
    SELECT
        {{ pass_on(carried) }}
{% for k in choice.probabilities %}
        {{ scores[k] ~ " - _best - LN(_total)" if choice.logarithms else odds[k] ~ " / _total" }} AS _probability_{{ k }},
{% endfor %}
{% if compares %}
        {{ first_near(scores, "_next", subject) }} AS _other,
{% endif %}
        _class,
        CASE _class{% for k in classes %} WHEN {{ k }} THEN _odds_{{ k }}{% endfor %} END / _total AS _probability
    FROM {{ "nbsql_compared" if compares else decided }} AS r
)
