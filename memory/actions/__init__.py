"""The writes that anyone may make. Pages, the API and commands all call these."""
