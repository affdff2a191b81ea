{# The digits that a change is worded with. #}

{% macro rounded(x) %}{{ sql.for_people("(ROUND(" ~ x ~ " * step) / step)", "number") }}{% endmacro %}

{# The power of ten that leaves two numbers three digits, or as many as tell them apart. #}
{% macro step_for(old, new) -%}
{% set gap = "ABS(" ~ new ~ " - " ~ old ~ ")" %}
{% set smaller = sql.greatest([sql.least(["ABS(" ~ old ~ ")", "ABS(" ~ new ~ ")"]), gap ~ " / 1000"]) %}
{% set size = sql.greatest([sql.least(["10 * " ~ gap, smaller]), "1e-6 * ABS(" ~ new ~ ")", "1e-13"]) %}
POWER(1e1, {{ sql.greatest(["2 - FLOOR(LN(" ~ size ~ ") / LN(1e1))", "0"]) }})
{%- endmacro %}
