# One landmark among several, and places on the map. Model-written; grammar.py gives the notation.
# {name} is a landmark's bare name, {way} a direction on the map, and {length} a distance along it.

pick-near:
  - "the (nearer|nearest|closer|closest|near) {name}"
  - "the (nearer|closer|nearest|closest) (of the|of the two|of those) {name}"
  - "the {name} [that is|that's|which is] (nearest|closest|nearer|closer) [to you|to the drone]"
  - "whichever {name} is (nearest|closest|nearer|closer)"
pick-far:
  - "the (farther|farthest|further|furthest|far|more distant|most distant|far away) {name}"
  - "the (farther|further|farthest|furthest) (of the|of the two|of those) {name}"
  - "the {name} [that is|that's|which is] (farthest|furthest|farther|further) (away|from you|off)"
  - "whichever {name} is (farthest|furthest|farther|further) [away]"
pick-side:
  - "the ({hand}most|{hand} most|{hand} hand|{hand}|far {hand}) {name}"
  - "the {name} [that is|that's] (furthest|farthest|more|most) to (the|your) {hand}"
  - "the {hand} [one] of the [two] {name}"
pick-compass:
  - "the ({compass}ernmost|{compass}ern most|{compass}most|{compass} most|most {compass}ern|{compass}ern|most {compass}erly) {name}"
  - "the (farthest|furthest|most) {compass} {name}"
  - "the {name} [that is|that's] (farthest|furthest|most) [to the] {compass}"
pick-near-second:
  - "the {name} [that is|that's|which is|standing] (next to|near|by|beside|close to|closest to|nearest|nearest to) {B}"
pick-way-second:
  - "the {name} [that is|that's|which is] [just|directly|to the] {compass} of {B}"
pick-other: ["the other one", "the other one", "the other", "the second one", "its twin", "the remaining one"]
both: ["the two {name}", "both {name}", "the pair of {name}", "the 2 {name}"]
between-both:
  - "(<go>|<stop>|get) [in|halfway|right|midway] between {A}"
  - "(<go> (to|into)|<stop> (at|in)) the <middle> (between|of) {A}"
  - "<go> through the gap between {A}"

offset: ["{length} [to the|due] {way}"]
shifted:
  - "(<go> [to]|<stop> [at]|reach) [the (point|spot|place|square|cell)|a (point|spot)] [that is] {offset} (of|from) {A}"
  - "(<find>|<go> to) {A} and (<stop>|end up) {offset} of {it}"
  - "{offset} of {A}"
corner:
  - "(<go> (to|into|towards)|<stop> (in|at)|reach|head for) <corner-name> <there>"
corner-name:
  - "the {compass} corner [of the (field|arena|map|cage)]"
  - "the corner (where the {colour} and [the] {colour2} (fences|walls) meet|of the {colour} and {colour2} (fences|walls))"
  - "the (corner between the {colour} and [the] {colour2} fence|{colour} and {colour2} corner)"
