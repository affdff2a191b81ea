{# The ranked plan: a row for each source row and class, of which the best is kept. Given the
   pivoted plan's scores, it ranks those. #}
{% from "score/_terms.sql" import join_vocabulary_of, join_words, joins_for, merit, pass_on, small_joins, term_of %}
{% set rule, compares = choice.rule, choice.compares and classes | length > 2 %}
{% set sums = stages if plan == "ranked" else [] %}
{% set rows = "nbsql_inputs" if plan == "ranked" else "nbsql_scores" %}
{# A window has no outer row to come back to, so the source's columns travel along. #}
{% set along = {"window": carried + ["_row"], "lateral_on_number": ["_row"], "lateral": []}[how] %}
{% set per_row = "PARTITION BY _row" if how == "window" else "" %}
{% set best_first = "ORDER BY " ~ sql.ceil_of_negative("_gap / " ~ tie | literal) ~ " DESC, _class ASC" %}
{% set findings = ["_class", "_probability"] + choice.probabilities | numbered("_probability_{}") + (["_other"] if compares else []) %}
{% set results = findings + (["_rank"] if top else []) %}

{%- macro add_up_scores() %}
nbsql_sum_0 AS (
    SELECT{{ sql.small(["c"]) }}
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
    SELECT{{ small_joins(stage) }}
        {{ pass_on(along + stage.later_inputs) }}r._class,
        r._score
{% for term in stage.terms %}
            + {{ term_of(term) }}
{% endfor %}
            AS _score
    FROM nbsql_sum_{{ stage.number - 1 }} AS r
{{ joins_for(p, stage, "r._class") -}}
{% for term in stage.bags %}
{% call(words) join_words(p, term, "nbsql_inputs", condition=" AND " ~ term.alias ~ ".class_id = r._class") %}
        SELECT _document, class_id, SUM(log_likelihood) AS log_likelihood
        FROM {{ words }}
        {{ join_vocabulary_of(p, term, "l", "r._class" if how == "lateral" else none) }}
        GROUP BY _document, class_id
{% endcall %}
{% endfor %}
{% endfilter %}
)
{%- endfor %}
{% endmacro %}

{# Each class with its probability, and beside it what is needed of the row's other classes. #}
{%- macro softmax(last_column) %}
{% set total = sql.sum_over(sql.exp("_gap"), per_row) %}
{% set in_order = "OVER (" ~ per_row ~ " " ~ best_first ~ " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)" %}
    SELECT
        {{ pass_on(along) }}_class, {{ "_logarithm AS " if choice.logarithms and top }}_probability
{%- for k in (choice.probabilities | list + (rule.reads if rule else [])) | unique %},
        MAX(CASE WHEN _class = {{ k }} THEN {{ "_logarithm" if choice.logarithms else "_probability" }} END) OVER ({{ per_row }}) AS _probability_{{ k }}
{%- endfor %}
{% if compares %},
        CASE
            WHEN FIRST_VALUE(_class) {{ in_order }} = {{ "_class" if choice.subject is none else choice.subject }}
            THEN NTH_VALUE(_class, 2) {{ in_order }}
            ELSE FIRST_VALUE(_class) {{ in_order }}
        END AS _other
{%- endif %}
{{ last_column }}
    FROM (
        SELECT {{ pass_on(along) }}_class, _gap, {{ sql.exp("_gap") }} / {{ total }} AS _probability{{ ", _gap - LN(" ~ total ~ ") AS _logarithm" if choice.logarithms }}
        FROM (
            SELECT {{ pass_on(along) }}_class, _score - MAX(_score) OVER ({{ per_row }}) AS _gap
            FROM nbsql_sum_{{ sums | length }} AS r
{% if how == "lateral_on_number" %}
            WHERE r._row = source_row._row
{% endif %}
        ) AS r
    ) AS r
{% endmacro %}

{#- Under a rule, _gap is how far a class's merit falls short of the most. #}
{%- macro candidates() %}
{% set rank = ",\n        ROW_NUMBER() OVER (" ~ per_row ~ " " ~ best_first ~ ") AS _rank" if top or how == "window" else "" %}
{% if rule %}
    SELECT {{ pass_on(along) }}{{ findings | join(", ") }}{{ rank }}
    FROM (
    SELECT {{ pass_on(along + findings) }}_merit - MAX(_merit) OVER ({{ per_row }}) AS _gap
    FROM (
    SELECT
        {{ pass_on(along + findings) }}
        CASE _class
{% for k in rule.singles_out %}
            WHEN {{ k }} THEN {{ merit(rule, k, "_gap", "_probability", "_probability_{}") }}
{% endfor %}
            ELSE {{ merit(rule, none, "_gap", "_probability", "") }}
        END AS _merit
    FROM (
{{ softmax(", _gap") }}    ) AS r
    ) AS r
    ) AS r
{% else %}
{{ softmax(rank) -}}
{% endif %}
{% endmacro -%}

{% if how != "lateral" %}
-- Each class's score: its log prior plus each feature's log-likelihood.
{{ add_up_scores() | trim }},
{% endif %}
nbsql_predictions AS (
{% if how == "window" %}
    SELECT {{ pass_on(carried) }}{{ results | join(", ") }}
    FROM (
{{ candidates() }}    ) AS r
    WHERE _rank {{ "<= " ~ top if top else "= 1" }}
{% else %}
{% set outer = "r" if how == "lateral" else "source_row" %}
    SELECT {% for name in carried %}{{ outer }}.{{ name }}, {% endfor %}best.{{ results | join(", best.") }}
    FROM {{ rows }} AS {{ outer }}
    CROSS JOIN LATERAL (
{% if how == "lateral" %}
WITH {{ add_up_scores() }}
{% endif %}
{{ candidates() }}    -- Scores this close to the best are tied, and the first class wins.
    {{ best_first }}
    LIMIT {{ top or 1 }}
    ) AS best
{% endif %}
)
