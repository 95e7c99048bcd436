"""Studies with people: blinded Likert ratings of flights, and instructions written for routes."""
