{# How a witness, which is a column or a pair of columns, is ranked and shown. #}

{# Its evidence, lowered a trifle so that no two are equal and the earlier column wins a tie. #}
{% macro strength(evidence, number) %}{{ evidence }} - (ABS({{ evidence }}) + 1) * {{ number }} * 1e-13{% endmacro %}

{% macro _cell(value) %}{{ sql.for_people("r." ~ value.sql, value.family) }}{% endmacro %}

{% macro value_of(witness) -%}
{% set cells = witness.cells.values() | list %}
{% if cells | length == 1 %}{{ _cell(cells[0]) }}
{%- else %}{{ sql.concat([sql.or_else(_cell(cells[0]), MISSING), "' & '", sql.or_else(_cell(cells[1]), MISSING)]) }}
{%- endif %}
{%- endmacro %}

{% macro reason_of(witness) -%}
{% set parts = [] %}
{% for name, value in witness.cells.items() %}
{{ parts.extend([((" & " if not loop.first else "") ~ name ~ " = ") | literal, sql.or_else(_cell(value), witness.when_empty)]) or "" -}}
{% endfor %}
{{ sql.concat(parts) }}
{%- endmacro %}
