{# A file's rows, less those that are empty or repeat the header. #}
{% from "sources/files/_cells.sql" import is_filler %}
(SELECT * FROM {{ cells.source }} WHERE NOT {{ is_filler(cells) }})
