"""The learned and baseline policies, model files and their migrations."""
