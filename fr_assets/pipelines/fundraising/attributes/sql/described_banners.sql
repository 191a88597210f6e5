SELECT
    origin,
    CASE WHEN not_a_row IS NULL THEN coalesce(
        missing('banner', banner),
        mismatch('banner', banner, $banner_pattern),
        mismatch('a value', array_to_string(map_values(attributes), ' '), $text_pattern)
    ) END AS invalid,
    not_a_row AS ignored,
    NULL AS event_id,
    banner, attributes
FROM lines
