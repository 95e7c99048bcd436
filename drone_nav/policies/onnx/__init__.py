"""ONNX export, and a policy that runs an export without torch."""
