"""The git/metric loop: optimize a repository against the number that a command prints."""
