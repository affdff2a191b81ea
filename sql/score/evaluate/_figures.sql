{# The formulas that several of the evaluations share. #}

{# As in scikit-learn, a share of nothing is 0. #}
{% macro share(part, whole) %}COALESCE({{ sql.as_double(part) }} / NULLIF({{ whole }}, 0), 0){% endmacro %}

{% macro f1(hits, chosen, positives) %}{{ share("2 * " ~ hits, chosen ~ " + " ~ positives) }}{% endmacro %}

{% macro precision_recall_f1(hits, chosen, positives) -%}
{{ share(hits, chosen) }} AS {{ "precision" | quote }},
    {{ share(hits, positives) }} AS recall,
    {{ f1(hits, chosen, positives) }} AS f1
{%- endmacro %}

{% macro total(x) %}{{ sql.as_integer("SUM(" ~ x ~ ")") }}{% endmacro %}

{% macro surprise(p) %}CASE WHEN {{ p }} > 1e-15 THEN -LN({{ p }}) ELSE -LN({{ sql.as_double("1e-15") }}) END{% endmacro %}
