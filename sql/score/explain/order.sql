{# The prior's evidence, and the features from the strongest evidence down. #}
SELECT{{ sql.small(["subject", "other"]) }}
    {{ carried }}
    subject.log_prior - other.log_prior AS _evidence_0,
    {{ sql.order_of(strengths) }} AS _order
FROM {{ previous }} AS r
LEFT JOIN nbsql_classes AS subject ON subject.class_id = r._subject
LEFT JOIN nbsql_classes AS other ON other.class_id = r._other
