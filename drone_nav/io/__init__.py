"""Text, JSON, YAML and safetensors files; atomic writes; output directories."""
