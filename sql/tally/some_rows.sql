{# Some expressions over the training rows. #}
{% from "tally/_rows.sql" import from_rows %}
SELECT {{ expressions | join(", ") }}
{{ from_rows(rows) }}
