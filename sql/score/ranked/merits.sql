{# What a threshold or costs make of each class. #}
SELECT
    {{ carried }}
    CASE _class
{% for k, merit in merits.items() %}
        WHEN {{ k }} THEN {{ merit }}
{% endfor %}
        ELSE {{ otherwise }}
    END AS _merit
FROM {{ previous }} AS r
