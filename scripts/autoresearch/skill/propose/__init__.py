"""What the mutator is shown, and model-written inputs."""
