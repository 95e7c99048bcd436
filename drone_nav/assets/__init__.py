"""The landmark catalogue, and the landmarks' meshes."""
