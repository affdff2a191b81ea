{# Makes these changes, in the rows that nobody has touched since. Expecting few, the planner visits
   each row in turn, and so each page once. With partitions, it would look in all of them. #}
{% set fresh -%}
SELECT * FROM {{ changes }}
{% if "tableoid" not in address %}
WHERE {{ sql.seldom_expected("_label", 8) }}
{% endif %}
{%- endset %}
{% set condition %}{% for name in address %}{{ table.name | quote }}.{{ name }} = nbsql_fresh._{{ name }}{{ " AND " if not loop.last }}{% endfor %}{% endset %}
{{ sql.update_from(table, fresh, [(label.name, "nbsql_fresh._label"), (probability.name, "nbsql_fresh._probability")], condition) }}
