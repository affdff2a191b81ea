{# The value counts of all groups but one, as a FROM item. #}
(SELECT * FROM {{ value_counts }} AS counts WHERE group_name <> {{ group | literal }})
