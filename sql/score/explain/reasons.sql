{# The strongest evidence for the subject, as text. #}
SELECT
    {{ carried }}
{% for place in range(1, count + 1) %}
{% if place <= reasons | length %}
    CASE WHEN _place_{{ place }} >= 1e-9 THEN CASE _place_{{ place }}
{% for reason in reasons %}
        WHEN _strength_{{ loop.index }} THEN {{ reason }}
{% endfor %}
    END END
{%- else %}
    {{ sql.exact("NULL") }}
{%- endif %} AS _reason_{{ place }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ previous }} AS r
