"""The daily note to admins and reviewers of what waits for them."""
