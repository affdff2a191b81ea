{# A change in words, such as "Fibre: 0% to 44%". #}

{% macro _rounded(x, step) %}{{ sql.for_people("(ROUND(" ~ x ~ " * " ~ step ~ ") / " ~ step ~ ")", "number") }}{% endmacro %}

{% macro _moved(what, old, new) %}{{ sql.exact(sql.concat([what, "': '", old, "' to '", new])) }}{% endmacro %}

{% macro shares_moved(what, old, new) -%}
{% set step = "CASE WHEN " ~ old ~ " < 0.1 AND " ~ new ~ " < 0.1 THEN 10 ELSE 1 END" %}
{{ _moved(what, sql.concat([_rounded("100 * " ~ old, step), "'%'"]), sql.concat([_rounded("100 * " ~ new, step), "'%'"])) }}
{%- endmacro %}

{% macro numbers_moved(what, old, new, step) %}{{ _moved(what, _rounded(old, step), _rounded(new, step)) }}{% endmacro %}

{# The power of ten that leaves two numbers three digits, or as many as tell them apart. #}
{% macro step_for(old, new) -%}
{% set gap = "ABS(" ~ new ~ " - " ~ old ~ ")" %}
{% set smaller = sql.greatest([sql.least(["ABS(" ~ old ~ ")", "ABS(" ~ new ~ ")"]), gap ~ " / 1000"]) %}
{% set size = sql.greatest([sql.least(["10 * " ~ gap, smaller]), "1e-6 * ABS(" ~ new ~ ")", "1e-13"]) %}
POWER(1e1, {{ sql.greatest(["2 - FLOOR(LN(" ~ size ~ ") / LN(1e1))", "0"]) }})
{%- endmacro %}
