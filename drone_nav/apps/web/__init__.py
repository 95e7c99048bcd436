"""The server, styles and scripts that the study and the console share."""
