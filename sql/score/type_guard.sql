{# True while the source's columns can be read as they could when a view was made. #}
{% set cases %}
{{ sql.retyped(columns, source) }}
{% for guarded, old, new in converted %}
    WHEN TRIM({{ dialect.level(old) }}) <> '' AND ({{ new.sql }}) IS NULL THEN {{ sql.fail(guarded.message, new.sql) }}
{% endfor %}
{% endset %}
{% if cases | trim %}
CASE
    {{ cases | trim }}
    END IS NULL
{% endif %}
