"""The laptop's side: connect, push and pull. Needs only `transcripts` and the standard library."""
