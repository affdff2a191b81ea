{# How many rows a weight stands for, if one weighs `unit`: the nearest whole number from 1 up. #}
{{ sql.as_integer("CASE WHEN " ~ weight ~ " < " ~ unit | literal ~ " THEN 1 ELSE FLOOR(" ~ weight ~ " / " ~ unit | literal ~ " + 0.5) END") }}
