"""Finding alike rows in whole tables: `match` and `dedupe`."""
