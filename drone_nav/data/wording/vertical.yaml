# Height, take-off, landing, waits and repeats. Model-written; text/grammar.py gives the notation.

verb-up: |
  (climb|climb|rise|ascend|go up|go up|fly up|move up|come up|climb up|rise up|lift up|head up|float up)
  (go|fly|move|get|come) (higher|upward|upwards|straight up|vertically up|up higher|skyward)
  (raise|lift|elevate) (yourself|the drone|it|her)
  (take|bring|pull|bump|nudge) (it|her|yourself|the drone|us) up
  (increase|raise|up|boost) [your|the] (altitude|height|elevation)
  (gain height|gain altitude|pop up|bob up|hop up|shoot up|elevate|pull up|levitate|lift|soar)
  <ask> (climb|rise|ascend|go up|fly up|go higher)
verb-down: |
  (descend|descend|drop|go down|go down|come down|fly down|move down|drop down|sink|lower|sink down|get down|dip|duck|dive)
  (go|fly|move|get|come) (lower|downward|downwards|straight down|back down|down lower)
  (lower|drop) (yourself|the drone|it|her)
  (take|bring|ease|nudge) (it|her|yourself|the drone|us) down
  (decrease|reduce|lower|drop|cut) [your|the] (altitude|height|elevation)
  (lose height|lose altitude|duck down|dip down|float down|settle down)
  <ask> (descend|drop|go down|come down|go lower)
rise: |
  <verb-up> <by-far>
  <verb-up> [by] <far>
  <verb-move> <far> (up|higher|upward|upwards|straight up|vertically|up into the air|further up)
  (gain|add|climb) <far> [of|in] (height|altitude)
  (up <by-far>|<far> (up|higher))
  (hover|be|get|sit) <far> higher [up|than you are|than now]
sink: |
  <verb-down> <by-far>
  <verb-down> [by] <far>
  <verb-move> <far> (down|lower|downward|downwards|straight down|further down)
  (lose|shed|drop|give up) <far> [of|in] (height|altitude)
  (down <by-far>|<far> (down|lower))
  (hover|be|get|sit) <far> lower [down|than you are|than now]
  (move|go|come) back down <by-far>
slope: |
  (at|at an angle of|on a slope of|at a pitch of|at an incline of|at an elevation of) {angle}
  at a {angle} (angle|slope|incline)
rise-sloped: |
  (<verb-up>|climb|climb forward|fly forward and up) <by-far> <slope>
  (<verb-up>|climb) <slope> for <far>
  <verb-move> [forward] <far> (<slope> (up|upward|upwards)|(up|upward|climbing) <slope>)
  <verb-move> <far> (forward|ahead) [,] (rising|climbing|ascending|going up) <slope>
sink-sloped: |
  (<verb-down>|descend|glide down) <by-far> <slope>
  (<verb-down>|descend) <slope> for <far>
  <verb-move> [forward] <far> (<slope> (down|downward|downwards)|(down|downward|descending) <slope>)
  <verb-move> <far> (forward|ahead) [,] (sinking|descending|dropping|going down) <slope>
rise-vague: ["<verb-up>", up, higher]
sink-vague: ["(descend|go down|go lower|fly lower|lower|move down|drop lower|fly low|get low)"]
aloft: |
  (high|up|altitude|in the air|off the ground|above the ground|off the floor|above the floor|above ground|agl|in height|of altitude|from the ground|above ground level)
so-high: |
  [about|around|exactly|roughly] {height}
  {height}
  {height} <aloft>
  (a height of|an altitude of|a height of|an elevation of|altitude|height|a level of|a cruising height of) [about] {height}
  (the|a) {height} (mark|level|height|altitude)
climb-to: |
  (<verb-up>|<verb-up>|<verb-down>) to <so-high>
  (climb|descend|rise|go up|drop|come down|ascend) to {height}
  (<verb-up>|<verb-down>) (until|till) (you're|you are|you reach|you hit|you get to|you're at) <so-high>
  (hover|hold|fly|stay|sit|level off|level out|float|be|hang|stabilize|get yourself) at <so-high>
  (hover|hold|get|float|fly|be) {height} (off the ground|above the ground|off the floor|above the floor|high|in the air)
  (set|change|adjust|bring|make|take) [your|the] (altitude|height|elevation) [to] {height}
  (go|get|move|fly|come) to (a height of {height}|an altitude of {height}|{height} <aloft>)
  (reach|attain|maintain|take up|assume) (a height of {height}|an altitude of {height}|{height} <aloft>)
  (altitude|height|alt|new altitude) [:|to|=] {height}
  (up|down|back down|back up) to <so-high>
  (climb|descend) (and maintain|to and hold) {height}
  (go|get|move|come) to {height}
take-off: |
  (take off|take off|take off|takeoff|take - off|lift off|liftoff|launch|get airborne|get in the air|get off the ground|leave the ground|take flight|take to the air|get up in the air|go airborne|blast off) [now|again|first|from here|from the floor]
  <ask> (take off|lift off|launch|get airborne)
  (launch|lift) the drone
  (start|begin) (by taking off|with a takeoff)
  (spin up|start the motors|start up|arm) and (take off|lift off)
take-off-to: |
  (take off|takeoff|lift off|launch|get airborne) (to|up to) <so-high>
land: |
  (land|land|land|land|touch down|set down|come in to land|touchdown|come in for a landing|make a landing|perform a landing|do a landing|alight|put down|go land)
  <ask> (land|touch down|set down)
  (set|put|sit|plonk) (it|her|yourself|the drone) down
  (land|ground) (the drone|it|yourself|the aircraft)
  (come|go|get|drop|descend|settle|sink|return|lower yourself|come back) [down|all the way down] (to|onto|on) the (ground|floor|grass|deck)
  (come down|descend|go down|drop down|bring it down|stop) and land
  (finish|end) (by landing|with a landing|on the ground)
  (begin|initiate|start) (landing|the landing|your landing)
landing: |
  <land>
  <land>
  <land> (there|here|now|right there|right here|where you are|on the spot|on the ground|on the floor|again|safely|immediately|right away|softly|carefully|straight down)
land-at: |
  (in front of|next to|by|near|at|beside|close to|just before|right by|alongside|right in front of|over by) {A}
  on the (floor|ground) (next to|by|near|in front of) {A}
land-at-side: ["(on|to|at) the {side} [side] of {A}"]
land-at-behind: ["(behind|on the far side of|at the back of) {A}"]
land-at-between: ["[halfway|in] between {A} and {B}"]
land-at-standoff: ["{standoff} (from|in front of|before|short of|away from) {A}"]
land-at-start: ["[back] (at (the start|your starting point|home|base|the launch point)|where you (started|took off|began))"]
land-at-centre: ["(in|at) the (middle|centre|center) [of <steer-field>]"]
land-at-corner: ["(in|at) <corner-name>"]
land-at-fence: ["(by|near|next to|at|in front of) {fence}"]

verb-wait: |
  (wait|wait|wait|hover|hover|pause|hold|stay|stop|hold position|hold still|stay put|stay still|hang on|stand by|idle|loiter|linger|rest|freeze|remain|sit tight|chill|hang out|hold on|hang there|halt|don't move|do nothing|sit|delay|sleep|dwell|hang around|keep still|hold steady|hold your position|take a break|take a breather|stay in place|hover in place)
  <ask> (wait|hover|pause|hold|stay|stop)
so-long: |
  {duration}
  {duration}
  (about|around|roughly|at least|another|like|a good|just|exactly) {duration}
wait: |
  <verb-wait> [there|here|in place|where you are|right there|in the air] for <so-long>
  <verb-wait> for <so-long>
  (wait|hover|pause|hold|stay|hang on|wait there|stay there|hold there|hover there|give it|count|count off|count out|kill|take) <so-long>
  (take|make|do|have|add|insert) a {duration} (pause|break|hover|wait|stop|rest|hold)
  let <so-long> (pass|go by|elapse)
  (spend|stay) <so-long> (there|hovering|in place|waiting)
  (wait|pause|hold|delay) (:|-) {duration}
  {duration} (pause|wait|hover|hold|break)
wait-brief: |
  (wait|hover|pause|hold|stay|stop|hang on|hold still) [there] (@duration(briefly|momentarily)|[for] @duration(a moment|a bit|a beat))
wait-before: |
  (after|after waiting|after hovering for|after a pause of|after a delay of|in|after pausing for|wait) <so-long> [,]
  <so-long> later [,]
stay-at: |
  (hover|wait|stay|pause|stop|hold|linger|hold position|loiter|sit|hang out|remain) (<where> for <so-long>|for <so-long> <where>)
  (wait|hover|pause|spend) <so-long> <where>
where: ["{W}"]
for-duration: ["for <so-long>"]

again: |
  (do|fly|run|perform) (that|it|this|the same|the same thing|all that|all of that|the whole thing|everything|that route|the whole sequence|those steps|it all|the lot|that loop)
repeat: |
  <again> (again|once more|one more time|over again|a second time|all over again)
  repeat [that|it|this|the whole thing|all of that|the sequence|the route|those steps|everything|the pattern] [once|once more|again]
  (again|once more|one more time|same again|same thing again|go again|and again)
repeat-more: |
  <again> ({number} more times|another {number} times|again {count}|{count} more)
  repeat [that|it|this|the whole thing|all of that|the sequence|the route] ({count}|{number} more times|another {number} times)
repeat-total: |
  <again> {count} [in total|in all|over|altogether|in a row]
  (<again>|repeat that|repeat) (for a total of|a total of) {number} times
  repeat [that|it] {count} (in total|in all|altogether)
  {count} (over|in total|in all)
repeat-leading: |
  (do|repeat|fly) (this|the following|these steps|this route|the next bit) {count} (:|,|-)
  {count} (:|,|over ,)
repeat-last: |
  (repeat|redo) (the|that|your) (last|previous|final) (step|move|bit|part|one|leg|command|turn)
  do (the|that) last (step|move|bit|part|one) (again|once more|one more time)
repeat-last-more: |
  (repeat|redo) (the|that) (last|previous) (step|move|bit|part|leg) ({count}|{number} more times)
times: |
  [,] {count} [in a row|over]
shuttle: |
  (go|fly|shuttle|bounce|move|patrol) (back and forth|to and fro) between {A} and {B} [,] {count}
  (shuttle|alternate|patrol) between {A} and {B} [,] {count}
wait-after: |
  (in|after|after waiting|after a pause of) <so-long>
land-at-move: |
  {distance} (ahead|in front of you|forward of here|further on|straight ahead)
land-at-sideways: |
  {distance} to (your|the) {turn}
land-at-back: |
  {distance} (behind you|further back)
land-at-compass: |
  {distance} (to the {compass}|{compass} of here)
land-facing: |
  (facing|pointing at|looking at) {A}
