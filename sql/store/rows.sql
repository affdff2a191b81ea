{# The rows of a model table that have these values. #}
SELECT *
FROM {{ sql.in_one_piece(table) if order is defined else table }} AS r
{% for column, value in where.items() %}
{{ "WHERE" if loop.first else "AND" }} {{ column }} = {{ value | literal }}
{% endfor %}
{% if order is defined %}
ORDER BY {{ order | numbered("{} ASC") | join(", ") }}
{% endif %}
{% if limit is defined %}
LIMIT {{ limit }}
{% endif %}
