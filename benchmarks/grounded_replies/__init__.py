"""A check of replies that shares no rule with the product."""
