# Three landmarks that are not built in. docs/landmarks.md describes the format.
format: 1

Teapot:
  names: [teapot, purple teapot, tea pot, kettle]
  looks: [purple, round]
  mesh: teapot.obj  # its colours are in teapot.mtl

RubberDuck:
  names: [duck, rubber duck, yellow duck, toy duck]
  looks: [yellow]
  mesh: duck.glb
  height_m: 0.42

Rocket:
  names: [rocket, pink rocket, spaceship]
  looks: [pink, tall]
  mesh: rocket.obj
  colour: "#f0509c"
