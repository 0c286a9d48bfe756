"""Tables that translate ids."""
