"""Reading event logs as people export them."""
