"""What is flown: landmarks, episodes, flights, and the Vehicle and Policy protocols."""
