{# The rows of a table that are to be predicted in place. #}
SELECT * FROM {{ table | quote }}{{ " WHERE " ~ where if where }}
