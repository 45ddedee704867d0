"""What `setup` saves and installs."""
