"""What keeps an experiment from changing anything outside the workspace, or gaining from what it left there."""
