{# Delimited text as a FROM item. Every cell is text, and DuckDB guesses nothing. #}
read_csv(
    [{{ paths | map("literal") | join(", ") }}],
    columns = { {{- columns | numbered("{}: 'VARCHAR'") | join(", ") -}} },
    delim = {{ delimiter | literal }}, quote = '{{ '"' if escape }}', escape = {{ escape | literal }},
    skip = {{ skip }}, header = false, compression = '{{ "gzip" if is_gzip else "none" }}',
{% if is_copy %}
{# A copy is the last resort. Line ends inside quotes can mislead DuckDB about how lines end,
   and its threads about where rows begin. #}
    new_line = '\n', parallel = false,
{% endif %}
    auto_detect = false, strict_mode = true, hive_partitioning = false,
    max_line_size = 16000000, buffer_size = 16000000
)
