{# The digests of a batch's rows. #}
SELECT
    {{ salt | literal }} AS salt,
    {{ digests.get("values_digest", 0) }} AS values_digest,
    {{ digests.get("id_digest", 0) }} AS id_digest,
    1 AS row_count
FROM {{ source }} AS r
