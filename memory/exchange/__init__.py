"""Items to and from files. Only `importing` and `exporting` need Django."""
