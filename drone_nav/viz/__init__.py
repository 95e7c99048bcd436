"""Images and animations of flights. Nothing here imports torch."""
