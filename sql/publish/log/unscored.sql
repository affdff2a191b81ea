{# The source's rows whose key is not in the log. #}
SELECT r.* FROM {{ source }} AS r
WHERE {{ sql.is_absent(table | quote ~ " AS logged", theirs, ours) }}
