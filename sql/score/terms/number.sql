{# A number adds the log of its class's normal density, which is a parabola. #}

{# A version's parabolas. A value counts up to 1e6 standard deviations from its column's mean. #}
{% macro curves(table, is_version) -%}
(
        SELECT
            feature_id, class_id, shared, origin, 1 / scale AS per_scale, curvature, slope, height,
            centre - 1e6 * spread AS low, centre + 1e6 * spread AS high
        FROM {{ table }} AS learned
        WHERE version_id {{ is_version }}
    ) AS curves
{%- endmacro %}

{# NULL if it is missing. NaN compares as larger than any number. #}
{% macro clipped(number, low, high) -%}
{% set x = number.number %}
CASE WHEN {{ sql.is_outside(number.unchecked, low, high) }}
            THEN CASE WHEN {{ sql.is_finite(x) }} THEN {{ sql.greatest([low, sql.least([x, high])]) }} END
            ELSE {{ number.unchecked }} END
{%- endmacro %}

{% macro distance(x, origin, per_scale) %}({{ x }} - {{ origin }}) * {{ per_scale }}{% endmacro %}

{% macro _without_height(d, curvature, slope) %}({{ curvature }} * {{ d }} + {{ slope }}) * {{ d }}{% endmacro %}

{% macro or_zero(d) %}COALESCE({{ d }}, 0){% endmacro %}

{% macro presence(d) %}{{ sql.as_double(d ~ " IS NOT NULL") }}{% endmacro %}

{% macro log_density(d, curvature, slope, height) -%}
{% if dialect.pays_for_nulls -%}
({{ _without_height(or_zero(d), curvature, slope) }} + {{ height }} * {{ presence(d) }})
{%- else -%}
{{ or_zero(_without_height(d, curvature, slope) ~ " + " ~ height) }}
{%- endif %}
{%- endmacro %}

{# The constants as columns: in one row for all classes, or else in a row for each. #}
{% macro constants(p, columns, by_class) -%}
SELECT
{% for name, (feature_id, class_id, part) in columns.items() %}
        MAX(CASE WHEN feature_id = {{ feature_id }}{% if not by_class %} AND class_id = {{ class_id }}{% endif %} THEN {{ part }} END) AS {{ name }},
{% endfor %}
        {{ "class_id" if by_class else "0 * COUNT(*) AS zero" }}
    FROM {{ curves(p.tables.gaussians, p.is_version) }}
    WHERE feature_id IN ({{ columns.values() | map("first") | unique | join(", ") }})
{%- if by_class %} GROUP BY class_id{% else %} AND class_id <= {{ columns.values() | map(attribute="1") | max }}{% endif %}
{%- endmacro %}

{% macro join_of_class(constants, alias, class) -%}
{{ sql.certain_join }} (
    {{ constants }}
    ) AS {{ alias }} ON {{ alias }}.class_id = {{ class }}
{%- endmacro %}
