FROM kept WHERE event_key IS NOT NULL
