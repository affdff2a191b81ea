{# The source's keys that are not in the log. Indexes alone may tell, without the rows. #}
SELECT {% for x in ours %}{{ x }} AS key_{{ loop.index0 }}{{ ", " if not loop.last }}{% endfor %}

FROM {{ source }} AS r
WHERE {{ sql.is_absent(table | quote ~ " AS logged", theirs, ours) }}
