{# A value that is lost when its column is converted, if there is one. #}
{% set text = dialect.level(old) %}
SELECT {{ text }} AS value
FROM {{ source }} AS r
WHERE TRIM({{ text }}) <> '' AND ({{ new.sql }}) IS NULL
LIMIT 1
