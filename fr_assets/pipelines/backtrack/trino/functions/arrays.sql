-- Array functions and operators.

FUNCTION transform(items array(T), change function(T, U)) RETURNS array(U)
    AS list_transform($items, lambda _item: $change(_item));
