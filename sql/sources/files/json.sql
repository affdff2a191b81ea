{# JSON objects as a FROM item: with these types, or else with those that all its rows suggest. #}
{% set files %}
[{{ paths | map("literal") | join(", ") }}], records = true, hive_partitioning = false,
        compression = '{{ "gzip" if is_gzip else "uncompressed" }}'
{%- endset %}
{% if types %}
(
    SELECT * FROM read_json(
        {{ files }},
        columns = { {%- for key, type in types.items() %}{{ key | literal }}: {{ type | literal }}{{ ", " if not loop.last }}{% endfor -%} }
    ) AS objects ({{ range(types | length) | numbered("c{}") | join(", ") }})
)
{% else %}
read_json(
    {{ files }},
    sample_size = -1, union_by_name = true, map_inference_threshold = -1, field_appearance_threshold = 0
)
{% endif %}
