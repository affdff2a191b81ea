{# Which class wins. Scores or merits within 1e-9 of the best are tied, and the first class wins. #}

{# Among rows, where _gap is how far each falls short of the best. #}
{% set best_first = "ORDER BY " ~ sql.ceil_of_negative("_gap / 1e-09") ~ " DESC, _class ASC" %}

{% macro is_tied(score, best) %}{{ score }} - {{ best }} > -1e-09{% endmacro %}

{# Among columns, one for each class. `but` is a class that does not take part. #}
{% macro first_of_best(columns, best, but=none) -%}
CASE
{%- for column in columns %} WHEN {{ is_tied(column, best) }}{% if but is not none %} AND {{ but }} <> {{ loop.index0 }}{% endif %} THEN {{ loop.index0 }}{% endfor %} END
{%- endmacro %}

{% macro unless(but, k, score) %}CASE WHEN {{ but }} = {{ k }} THEN -1e300 ELSE {{ score }} END{% endmacro %}

{# Under a rule, the class with the most merit wins. #}

{# The threshold's class wins if it reaches the threshold, and else comes last. #}
{% macro merit_by_threshold(probability, threshold) -%}
CASE WHEN {{ probability }} >= {{ threshold | literal }} - 1e-12 THEN 1 ELSE -1e280 END
{%- endmacro %}

{# With costs, a merit is a sum of these: what is saved if the true class is the one with that probability. #}
{% macro saving(amount, probability) %}({{ amount | literal }}) * {{ sql.not_tiny(probability) }}{% endmacro %}
