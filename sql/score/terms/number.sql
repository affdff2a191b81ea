{# A number adds the log of its class's normal density, which is a parabola. #}

{# NULL if it is missing, and at most 1e6 standard deviations from the column's mean.
   NaN compares as larger than any number. #}
{% macro clipped(x, centre, spread) -%}
CASE WHEN ABS({{ x }} - {{ centre }}) >= 1e6 * {{ spread }} THEN CASE WHEN {{ sql.is_finite(x) }} THEN {{ centre }} + SIGN({{ x }} - {{ centre }}) * 1e6 * {{ spread }} END ELSE {{ x }} END
{%- endmacro %}

{% macro distance(x, origin, scale) %}({{ x }} - {{ origin }}) / {{ scale }}{% endmacro %}

{# `name` begins the names of the parabola's constants. #}
{% macro log_density(d, name) -%}
COALESCE(({{ name }}_curvature * {{ d }} + {{ name }}_slope) * {{ d }} + {{ name }}_height, 0)
{%- endmacro %}

{# The constants as columns: in one row for all classes, or else in a row for each. #}
{% macro constants(p, columns, by_class) -%}
SELECT
{% for name, (feature_id, class_id, part) in columns.items() %}
        MAX(CASE WHEN feature_id = {{ feature_id }}{% if not by_class %} AND class_id = {{ class_id }}{% endif %} THEN {{ part }} END) AS {{ name }},
{% endfor %}
        {{ "class_id" if by_class else "0 * COUNT(*) AS zero" }}
    FROM {{ p.tables.gaussians }} AS learned
    WHERE version_id = {{ p.version_id }} AND feature_id IN ({{ columns.values() | map("first") | unique | join(", ") }})
{%- if by_class %} GROUP BY class_id{% endif %}
{%- endmacro %}

{% macro join_of_class(constants, alias, class) -%}
{{ sql.certain_join }} (
    {{ constants }}
    ) AS {{ alias }} ON {{ alias }}.class_id = {{ class }}
{%- endmacro %}
