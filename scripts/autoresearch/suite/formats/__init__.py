"""The file formats that cases come in, other than our own YAML."""
