"""A run as a page, and the templates of the Markdown report."""
