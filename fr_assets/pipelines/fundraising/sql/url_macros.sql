-- Reading a URL's parameters. Values are decoded once, after the query is split, so %26 splits nothing.

-- A value that is not UTF-8 once decoded, such as M%E4rz, stays as it was sent.
CREATE TEMP MACRO decoded(text) AS coalesce(try(url_decode(text)), text);

-- `names` are the lower-cased names of `pairs`. The first of a repeated name wins; an absent name gives NULL.
CREATE TEMP MACRO url_parameter(pairs, names, name) AS
    decoded(substr(pairs[list_position(names, name)], length(name) + 2));

-- For a parameter with two alternative names: the first that has a value.
CREATE TEMP MACRO either_parameter(pairs, names, best, other) AS
    coalesce(nullif(url_parameter(pairs, names, best), ''), url_parameter(pairs, names, other));

CREATE TEMP MACRO url_language(pairs, names) AS
    coalesce(
        nullif(either_parameter(pairs, names, 'uselang', 'userlang'), ''),
        nullif(url_parameter(pairs, names, 'language'), ''),
        'en'
    );
