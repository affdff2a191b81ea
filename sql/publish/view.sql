{# A view's text. The alias marks it as ours, and tells whether it is up to date. #}
SELECT {{ names | map("quote") | join(", ") }}
FROM (
{{ select }}
) AS {{ alias }}
