{# The rows of a table that are to be predicted in place, and perhaps where each is stored. #}
SELECT *{% for name in address %}, {{ name }} AS _nbsql_{{ name }}{% endfor %} FROM {{ table | quote }}{{ " WHERE " ~ where if where }}
