"""Background work. The job table is the truth; the broker only carries wake-ups."""
