{# The best classes of one source row. #}
SELECT {{ columns | join(", ") }}{% if choice.top %}, ROW_NUMBER() OVER ({{ best_first }}) AS _rank{% endif %}

FROM {{ previous }} AS r
-- Scores this close to the best are tied, and the first class wins.
{{ best_first }}
LIMIT {{ choice.top or 1 }}
