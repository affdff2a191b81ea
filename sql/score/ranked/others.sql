{# Beside each class, what is needed of its row's other classes. #}
SELECT
    {{ carried }}
{% for k in needed %}
    MAX(CASE WHEN _class = {{ k }} THEN _probability END) OVER ({{ per_row }}) AS _probability_{{ k }},
{% endfor %}
{% if subject is not none %}
{% set in_order %}OVER ({{ per_row }} {{ best_first }} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING){% endset %}
    CASE
        WHEN FIRST_VALUE(_class) {{ in_order }} = {{ subject }} THEN NTH_VALUE(_class, 2) {{ in_order }}
        ELSE FIRST_VALUE(_class) {{ in_order }}
    END AS _other,
{% endif %}
    _gap
FROM {{ previous }} AS r
