{# What dealing rows and dealing weights share. A unit is what goes into a fold as one. #}

{% macro quotient(a, b) %}{{ sql.as_integer("(" ~ a ~ " - (" ~ a ~ ") % (" ~ b ~ ")) / (" ~ b ~ ")") }}{% endmacro %}

{# How many of a row's `copies` make a unit. #}
{% macro unit_size(twins, copies) -%}
CASE WHEN {{ copies }} <= {{ twins.held_together }} THEN {{ copies }} WHEN {{ copies }} % {{ twins.multiple }} = 0 THEN {{ twins.multiple }} ELSE 1 END
{%- endmacro %}

{# Each class's units are shuffled by their hash, and then dealt round the folds. The order that
   the rows come in plays no part. Buckets sort side by side. #}
{% macro in_turn(function, label, buckets, apart="") -%}
({{ function }}() OVER (PARTITION BY {{ apart }}unit % {{ buckets }} ORDER BY {{ label }} ASC, unit ASC) + unit % {{ buckets }} * 7919)
{%- endmacro %}
