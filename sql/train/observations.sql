{# How many rows a weight stands for: the nearest whole number, from 1 to a billion. #}
{{ sql.as_integer("CASE WHEN " ~ weight ~ " < 1 THEN 1 WHEN " ~ weight ~ " < 1e9 THEN FLOOR(" ~ weight ~ " + 0.5) ELSE 1e9 END") }}
