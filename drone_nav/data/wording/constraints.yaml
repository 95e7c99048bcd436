# Speeds, heights, clearances, stand-offs and laps. Model-written; text/grammar.py gives the notation.
# A -before rule precedes a command, an -after rule follows it, and an -inside rule follows its verb.
# An -onward rule opens an instruction and an -all rule closes it; both apply to every step.

slowly: |
  @slow(slowly|slowly|slowly|slowly|gently|very slowly|really slowly|nice and slow|nice and slowly|slow|at low speed|at a slow pace|at a crawl|at a gentle pace|slow and steady|at walking pace|at a snail's pace|at reduced speed|in slow motion|real slow|leisurely|at a low speed|super slow|gradually|at slow speed)
slow-inside: ["<slowly>"]
slow-before: |
  <slowly> [,]
  @slow(slowly|gently|slowly and carefully)
  @slow(slow down|go slow|take it slow|take it easy|reduce speed|go slowly|ease off the speed) (and|,)
  @slow(going slowly|moving slowly|keeping it slow|keeping your speed down|without rushing) [,]
slow-after: |
  [,] <slowly>
  <slowly>
  (, but|but|and|,|.) @slow(go slow|go slowly|take it slow|do it slowly|keep it slow|not too fast|don't go fast|keep your speed down|don't rush|take it easy|take your time|not so fast|easy does it|keep the speed low)
  [,] @slow(go slow|no faster than a crawl|as slowly as you can|but slow|and slowly)
slow-onward: |
  @slow(go slowly|keep it slow|fly slowly|move slowly|stay slow|take it slow) (the whole way|throughout|the whole time|for all of this|from now on) (:|,|.)
  @slow(slow down|go slow|fly slowly) (.|, then|:)
slow-all: |
  (,|.) (all of it|do it all|do all of that|everything|the whole thing|all) <slowly>
  (,|.|, and) @slow(go slowly|keep it slow|fly slowly|slowly|stay slow) (the whole way|throughout|the whole time|all the way|at all times)
so-fast: |
  at [about|around|roughly|only|just|exactly|a steady|a constant] {speed}
  at {speed}
  (at|with) a (speed|velocity|pace|rate|max speed|top speed|maximum speed) of {speed}
  (no faster than|at no more than|at most|not exceeding|at under|at up to|at less than|without exceeding|going|doing|at speed) {speed}
  at {speed} (max|or less|at most|or slower|tops)
speed-inside: ["<so-fast>"]
speed-before: |
  (<so-fast>|(moving|flying|going|travelling) at {speed}) [,]
speed-after: |
  [,] <so-fast>
  <so-fast>
  [,] (keeping|holding|and keep|but keep|limiting) (your|the) speed (under|below|at|to) {speed}
  (,|but|and|.) (don't|do not|never) (exceed|go faster than|go over|go above) {speed}
  , (speed|max speed|speed limit) [:|of] {speed}
  and [at] a speed of {speed}
speed-onward: |
  (set|limit|cap|reduce|change) [your|the] speed (to|at) {speed} (and|,|.|, then|then)
  (slow|slow down) to {speed} (and|,|.|, then)
  (fly|stay|keep) <so-fast> (the whole way|throughout|the whole time|from now on) (:|,|.)
speed-all: |
  (,|.) (all|all of it|do it all|everything) <so-fast>
  (,|.) [staying|keeping] <so-fast> (the whole way|throughout|the whole time|at all times)
at-height: |
  at <so-high>
  at (a height|an altitude) of {height}
  (flying|staying|cruising|hovering|keeping|holding|remaining|while staying|while flying) (at <so-high>|{height} <aloft>)
  (keeping|maintaining|holding) (a height of {height}|an altitude of {height}|your (height|altitude) at {height})
  {height} (off the ground|above the ground|above the floor|high|off the floor)
height-inside: |
  at <so-high>
  {height} (high|up in the air|off the ground)
height-before: |
  <at-height> [,]
  [at] (a height|an altitude) of {height} (,|and)
height-after: |
  [,] <at-height>
  <at-height>
  [,] [while] (climbing|rising|descending|dropping) to <so-high> [as you go|on the way]
  , (altitude|height) [:] {height}
  [,] {height} (up|high|up in the air|altitude)
  and [at] (a height|an altitude) of {height}
height-onward: |
  (stay|keep|remain|fly) at <so-high> (the whole way|throughout|the whole time|for all of this) (:|,|.|and)
height-all: |
  (,|.) (all at <so-high>|<at-height> (the whole way|throughout|the whole time|at all times))
shun: |
  <reach-shun>
  (avoid|avoid|stay away from|keep away from|keep clear of|stay clear of|steer clear of)
  (don't|do not|never|try not to|be careful not to|make sure you don't|you must not|make sure not to) (hit|touch|go near|fly over|get close to|get near|come near|bump into|crash into|pass over|go over|fly near|overfly|cross over|go anywhere near|get too close to|clip|run into)
  (watch out for|look out for|mind|beware of|be careful of|keep your distance from|stay off|keep well away from|stay out of the way of|give a wide berth to|keep a safe distance from|stay far from)
shunning: |
  [while] <reach-shunning>
  [while] (avoiding|avoiding|keeping away from|staying clear of|keeping well clear of|staying well away from|watching out for|minding|giving a wide berth to|bypassing|being careful of|going around to avoid|making sure to avoid|taking care to miss)
  without (hitting|touching|going near|flying over|passing over|getting close to|coming near|crossing|going over|bumping into|crashing into|passing near|getting near|approaching|overflying|disturbing)
  (not|never) (going near|flying over|passing over|getting close to)
  (clear of|well clear of|well away from|nowhere near)
margin: |
  [at least|a good|more than|no less than|a minimum of|about|over] {clearance}
keep-margin: |
  (stay|keep|remain) <margin> (from|away from|clear of|off) {B}
  (keep|maintain|leave|hold) (a distance of|a gap of|a margin of|a clearance of|a buffer of) <margin> (from|to|around) {B}
  (keep|maintain|leave) <margin> (between you and|of clearance from|of space around|distance from|clearance from) {B}
  (don't|do not|never) (get|go|come|fly|pass) (within {clearance} of|closer than {clearance} to|nearer than {clearance} to) {B}
  (avoid|clear|miss|dodge) {B} by <margin>
  give {B} (a {clearance} berth|<margin> of (room|space|clearance))
  keep {B} <margin> away
keeping-margin: |
  [while] (staying|keeping|remaining) <margin> (from|away from|clear of|off) {B}
  [while] (keeping|maintaining|leaving|with) (a distance of <margin> from|<margin> between you and|<margin> of clearance from|a {clearance} (gap|margin|buffer) (from|around)) {B}
  (without|never|not) (getting|going|coming|passing) (within {clearance} of|closer than {clearance} to) {B}
  (avoiding|clearing|missing) {B} by <margin>
  giving {B} (a {clearance} berth|<margin> of (room|space|clearance))
avoid-before: |
  <shunning> {B} [,]
  <shun> {B} (as you|while you|when you|and|on your way as you)
avoid-after: |
  [,] <shunning> {B} [on the way|as you go]
  <shunning> {B}
  (but|and|, but|,|.|, just|, and) <shun> {B} [on the way|as you go|while you do|along the way]
  [,] (giving|and give|but give) {B} (a wide berth|plenty of room|some space)
  (,|.|;) {B} (is|are) (off limits|to be avoided|a no fly zone|out of bounds)
  (,|but|and|.) (without|don't go|stay out of the airspace|never fly) (over|above) {B}
  (on a path|by a route|in a way|along a line) that (avoids|misses|stays clear of|doesn't cross|keeps away from) {B}
  (,|but|and) (stay|keep) (out of the way of|well away from|away from) {B} (on the way back|on the way there|while you do|en route)
avoid-onward: |
  <shun> {B} (the whole time|throughout|at all times|for the whole flight) (:|,|.|and)
  (whatever you do ,|throughout ,|at all times ,) <shun> {B} (.|:|;)
  <shun> {B} (.|;|!)
avoid-all: |
  (,|.) (<shunning>|<shun>) {B} (the whole time|throughout|at all times|the whole way|on every leg|the entire time)
  (,|.) (all the while|always|at all times) (avoiding|staying clear of|keeping away from) {B}
margin-before: ["<keeping-margin> [,]", "<keep-margin> (as you|while you|and)"]
margin-after: ["[,] <keeping-margin>", "(but|and|, but|,|.) <keep-margin> [on the way|as you go]"]
margin-onward: ["<keep-margin> (the whole time|throughout|at all times) (:|,|.|and)", "<keep-margin> ."]
margin-all: ["(,|.) (<keeping-margin>|<keep-margin>) (the whole time|throughout|at all times|the whole way)"]

gap: |
  {standoff}
  {standoff}
  (about|around|roughly|exactly|just|approximately) {standoff}
short-of: |
  (before|in front of|short of|from|away from|shy of|out from|off|back from|ahead of)
to-standoff: |
  (<stop>|stop|hover|<reach-park>) <gap> <short-of> {A}
  stop <gap> (before|in front of|short of|from) {A}
  (<go>|get|come) (to|up to) [a point|a spot|a position|a distance of|the point] <gap> <short-of> {A}
  (<go>|get|come|approach) [to] within <gap> of {A}
  (<go> (to|towards|toward|up to)|approach|head for) {A} [,] (and|but|, but|and then) <stop> <gap> (short|away|before it|from it|in front of it|short of it|away from it|out|before you reach it|before you get there|off|in front)
  (<go> (to|towards|toward)|approach) {A} [,] (stopping|ending|halting|finishing|holding|ending up|and end up) <gap> (short|away|before it|from it|in front of it|short of it|away from it|out)
  (<go> (to|towards|toward)|approach|close in on) {A} (until|till) (you're|you are|it is|it's) <gap> (away|from it|away from it|off)
  (<go>|<lead-in>|keep going|back up|back away|move back) (until|till) (you're|you are) <gap> <short-of> {A}
  (approach|<go> to|close on) {A} (to a distance of|to within|to a range of|with a standoff of|at a distance of|but no closer than|but only to) <gap>
  (approach|<go> to|<go> towards) {A} [,] (but|and) (stay|keep|remain) <gap> (away|back|away from it|from it|off)
  (approach|<go> to) {A} [,] (leaving|keeping|and leave) (a gap of <gap>|a {standoff} gap|<gap> of (space|room)|<gap> between you and it)
  (position|place|park|put|station) <reach-drone> <gap> <short-of> {A}
  (i want you|you should end up|be|end up|finish|stand) <gap> <short-of> {A}
  (<stop>|hover) (at a distance of|at a range of) <gap> from {A}
  (<stop>|hover) (in front of|before|short of|facing) {A} [,] (by <gap>|<gap> (away|out|from it)|at a distance of <gap>)
  (stand off|hold off|hold short of) {A} (by|at) <gap>
  (<go>|get) <gap> (in front of|short of|before) {A}
  (<go> to|head for|approach) {A} [,] <gap> (short|away|out|from it)
  (get|come|go) no (closer|nearer) than <gap> to {A} as you approach it
side-standoff: |
  (<stop>|<go>|<go> to [a point|a spot]|get) <gap> (to the|on the|off to the|off the) {side} [side] of {A}
  (<stop>|<go>) <gap> {side} of {A}
  (<stop> with|<go> until) {A} [is] <gap> (to|on|off) your {other}
  <go> to <side-of> [,] <gap> (away|from it|out|away from it)
  (<go>|<stop>|pull up) (beside|next to|alongside) {A} [,] <gap> (to|off) its {side}
past-standoff: |
  (pass|<go> past|<go> by) {A} (<by-side>|<keeping>) [,] (at a distance of <gap>|<gap> (away|from it|out)|with <gap> to spare|leaving a {standoff} gap)
  pass <gap> (to the {side}|{side}) of {A}
  (pass|<go> past|<go> by) {A} [,] <gap> (to|off) its {side}
  (pass|<go> past) {A} [,] (keeping|with) it <gap> (to|on|off) your {other}
past-standoff-plain: |
  (<go>|<stop>|continue) <gap> (past|beyond) {A}
  (pass|<go> past|<go> by) {A} (at a distance of|by|with a gap of) <gap>
behind-standoff: |
  (<go>|<stop>|get) <gap> behind {A} [,] ([going] <round> <its-side>|<by-side>|[going] {spin})
  <round-curve> {A} (<by-side>|{spin}) and <stop> <gap> behind {it}
behind-standoff-plain: |
  (<go>|<stop>|get|end up|<go> to a point) <gap> (behind|in back of|on the far side of) {A}
  (<go>|get) behind {A} [,] (<gap> (away|from it|back)|at a distance of <gap>|by <gap>)
over-standoff: |
  (hover|<stop>|<go>|fly|hold|get) <gap> (above|over|directly above|over the top of) {A}
radius: |
  (at|with|using|on|keeping) a (radius|distance|range) of <gap> [from it]
  (at|with|in|on|keeping) a {standoff} (radius|distance)
  <gap> (away|out|away from it|from it|out from it|from its centre|off)
  (staying|keeping|remaining|holding|and stay|and keep) <gap> (away|out|away from it|from it)
  (radius [:|of|=] <gap>|at <gap>|from <gap> (away|out))
  <gap> (clear of it|from its center|from the centre|wide of it)
circle-radius-after: ["[,] <radius>"]
circle-diameter-after: |
  [,] (with|at) a (diameter of {diameter}|{diameter} diameter)
  [,] in a circle {diameter} (across|wide|in diameter)
circle-way: |
  {spin}
  {spin}
  [,] (<round-spin>|<round-yours>|to the {side}|starting on its {side})
circles: |
  (circles|laps|loops|orbits|circuits|revolutions|rounds|turns|rings|times|rotations)
verb-circle: |
  (circle|orbit|circle|orbit|lap|loop|encircle|circumnavigate|round)
  (circle|loop|go|fly|orbit|move|run|walk|spin|travel|swing|rotate|revolve|drive) (around|round)
  <ask> (circle|orbit|go around|fly around)
laps: |
  <verb-circle> {A} ({count} <circle-way>|<circle-way> [,] {count})
  (<round-do>|give me|take) {number} [full|complete|whole] (<circles> (<round>|of) {A} <circle-way>|{spin} <circles> (<round>|of) {A}|<circles> {spin} (<round>|of) {A})
  (go|fly|circle|loop) ({count} {spin}|{spin} {count}) <round> {A}
  (go|fly|circle|loop) {spin} <round> {A} ({count}|for {number} <circles>)
  <round-aim> {A} and (circle|orbit|go around|loop round) {it} {count} <circle-way>
  {number} [{spin}] <circles> (<round>|of) {A} <circle-way>
laps-plain: |
  <verb-circle> {A} [,] {count} [in a row|over]
  <verb-circle> {A} {count}
  (<round-do>|give me|take|i want) {number} [full|complete|whole] <circles> (<round>|of|about) {A}
  (go|fly|circle|loop) {count} <round> {A}
  <verb-circle> {A} (for|, doing) {number} [full] <circles>
  <round-aim> {A} and (circle|orbit|go around|loop round|fly around) {it} {count}
  ({number} <circles>|{count}) (<round>|of) {A}
arc: |
  (go|fly|circle|arc|orbit|swing|move) {angle} ({spin} <round> {A}|<round> {A} <circle-way>)
  (circle|orbit) {A} (for|by|through) {angle} <circle-way>
  (go|fly|circle) @count{fraction} of (the way|a circle|a lap) <round> {A} <circle-way>
arc-plain: |
  (go|fly|circle|arc|orbit) {angle} <round> {A}
  (do|fly|make) @count{fraction} [of a] (circle|lap|orbit) <round> {A}
lap-radius: |
  (<round-do>|fly in) a {standoff} [radius] {spin} (circle|orbit|loop|lap) <round> {A}
  (<round-do>|fly in) a {spin} (circle|orbit|loop|lap) (of radius <gap>|with a radius of <gap>|with a {standoff} radius) <round> {A}
lap-radius-plain: |
  (<round-do>|fly in) a {standoff} [radius] (circle|orbit|loop|lap) <round> {A}
  (<round-do>|fly in) a (circle|orbit|loop|lap) (of radius <gap>|with a radius of <gap>|with a {standoff} radius) <round> {A}
  <round-do> a (circle|loop) {diameter} (across|wide|in diameter) <round> {A}
lap-plain: |
  (fly|go|move) (a circle|in a circle|in a loop|a loop|a ring) <round> {A}
  (do|make|take|fly) (a|one) (loop|spin|turn|round|wide circle|nice circle|little loop|big loop) <round> {A}
  (circle|orbit|loop) [around|round] {A}
fence-standoff: |
  (<stop>|<go> to|<go> to a point|get) <gap> <short-of> {fence}
  <go> (to|towards) {fence} (and|but|,) (<stop>|stopping) <gap> (short|away|from it|before it|short of it)
  (<go>|get) [to] within <gap> of {fence}
  (<go>|keep going) (until|till) (you're|you are) <gap> <short-of> {fence}
fence: |
  <verb-move> {compass} (until|till) you (hit|reach|get to|come to|meet) (the|a) (fence|wall|edge|boundary)
  <verb-move> (all the way|as far as you can|as far as possible) [to the] {compass}
  <verb-move> as far {compass} as (you can|possible|you can go|it goes)
  <verb-move> {compass} (to|up to|as far as) the (fence|wall|edge|boundary)
edge: |
  (<go> to|<stop> at|head for) the (middle|centre|center|midpoint) of {fence}
due: |
  (<go>|<stop>|hover|get|<go> to a point|<go> to the spot) [just|directly|due|to the|immediately] {compass} of {A}
  (<go> to|<stop> (on|at)) the ({compass}|{compass}ern) (side|edge) of {A}
home: |
  (go|come|fly|head|move|get) back (here|to where you were at the start|to your original position|to the beginning|to where we first started|to the starting line|to start)
  (return|go back) to (start|the beginning|your start|origin|home|the launch pad|the takeoff point|your home position)
  (come|fly|head) back [again]
