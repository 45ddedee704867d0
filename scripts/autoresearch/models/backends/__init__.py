"""Ways to reach models. Each is imported only when one of its models is named."""
