{# One row with a column of coefficients for each class but the first. #}
{% from "score/terms/number.sql" import coefficients %}
SELECT
{% for k in classes[1:] %}
    any_value(coefficients) FILTER (class_id = {{ k }}) AS coefficients_{{ k }},
{% endfor %}
FROM ({{ coefficients(p, terms) }})
