{# Delimited text as a FROM item. Every cell is text, and DuckDB guesses nothing.
   Without `columns`, it takes their names from the first line whenever it reads the file. #}
read_csv(
    [{{ paths | map("literal") | join(", ") }}],
{% if columns %}
    columns = { {{- columns | numbered("{}: 'VARCHAR'") | join(", ") -}} }, header = false, auto_detect = false,
{% else %}
    header = true, all_varchar = true, comment = '',
{% endif %}
    delim = {{ delimiter | literal }}, quote = '{{ '"' if escape }}', escape = {{ escape | literal }},
    skip = {{ skip }}, compression = '{{ "gzip" if is_gzip else "none" }}',
{% if is_copy %}
{# A copy is the last resort. Line ends inside quotes can mislead DuckDB about how lines end,
   and its threads about where rows begin. #}
    new_line = '\n', parallel = false,
{% endif %}
    strict_mode = true, hive_partitioning = false,
    max_line_size = 16000000, buffer_size = 16000000
)
