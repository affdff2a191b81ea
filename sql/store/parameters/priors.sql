{# Each class's log prior: its share of the weight, unless priors were given. #}
SELECT
    class_id,
    label,
    -- No evidence can make up for -1e250, and unlike -infinity it can be subtracted.
    COALESCE(LN(NULLIF(share, 0)) - LN(SUM(share) OVER ()) + bias, -1e250) AS log_prior,
    version_id
FROM (
    SELECT version_id, class_id, label, bias, COALESCE(prior, weight) AS share
    FROM {{ tables.class_counts }} AS learned
    WHERE version_id = {{ version_id | literal }}
) AS classes
