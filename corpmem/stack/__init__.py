"""The embedded PostgreSQL and Valkey, for an instance that names no outside servers."""
