{# Whether a row's label or probability differs from the new one. #}
{% macro has_changed(label, old_label, old_probability, new_label, new_probability) -%}
{% macro comparable(x) %}{{ sql.groupable(sql.readable(x, label), label.family) }}{% endmacro %}
({{ sql.differs(comparable(old_label), comparable(new_label)) }}
    OR {{ old_probability }} IS NULL
    OR ABS({{ old_probability }} - {{ new_probability }}) > 1e-12)
{%- endmacro %}
