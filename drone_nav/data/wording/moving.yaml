# Straight moves, turns on the spot and facing. Model-written; text/grammar.py gives the notation.

ask: |
  (can|could|would|will) (you|u) [please|just|maybe|now]
  (please|now|just|kindly|let's|lets|go ahead and|try to|try and|time to)
  i (want|need|would like|'d like|wanna have) (you|it|the drone|the robot) to
  (you|we) (should|can|need to|have to|must|will|are going to|gotta|wanna|could)
  (why don't you|how about you|see if you can|make sure you|be sure to|i think you should)
verb-move: |
  (go|move|fly|go|move|fly|go|move)
  (drive|walk|travel|head|proceed|continue|come|step|roll|shift|slide|drift|glide|scoot|float|run)
  (nudge|edge|ease|scooch|shuffle|hop|zip|cruise|push|translate|advance|inch|bump|jog|dart|pull)
  (keep|start|continue) (going|moving|flying|driving|heading)
  (move|take|bring|nudge|shift|send|push|fly|slide|pull) (yourself|it|her|the drone|us)
  <ask> (go|move|fly|drive|come|head)
approx: |
  <steer-about>
  (about|around|roughly|say|maybe|just|only|exactly|precisely|nearly|almost|close to|like|another|a further|an extra|a total of|a distance of|~)
far: |
  {distance}
  {distance}
  {distance}
  <approx> {distance}
  {distance} (or so|more|further|farther|exactly|ish|or thereabouts)
by-far: |
  <far>
  <far>
  (by|for) <far>
  (,|-|:) <far>
level: |
  [,] (without turning|without rotating|without yawing|no turning|but don't turn|and don't rotate)
  [,] (keeping|holding|maintaining|and keep|without changing) (your|the|the same|your current|this) (heading|orientation|direction|height|altitude)
  [,] (still|while|and keep|but stay|while still) facing (forward|the same way|ahead|the front)
  [,] (in a straight line|from where you are|from here|from your current position|and stop|then stop|and hold|and hover there)
forward: |
  <verb-move> <steer-ahead> <by-far>
  <verb-move> <steer-ahead> <by-far>
  <verb-move> <far> <steer-ahead>
  <verb-move> (forward|straight|ahead) <by-far> <level>
  (move|go|fly) forward <far>
  <verb-move> [on|along] <far>
  <verb-move> <far> (in front of you|to the front|ahead of you|in that direction|that way|in this direction|in the same direction|along that line)
  (take|make) <far> (forward|ahead|forwards)
  (forward|forwards|ahead|straight|onward|fwd|straight ahead) <by-far>
  (moving|going|flying) (forward|straight|ahead) <by-far>
  (advance|progress|press forward|pitch forward) <by-far>
backward: |
  <verb-move> <steer-back> <by-far>
  <verb-move> <far> <steer-back>
  (back up|back up|backup|reverse|back off|back out|back away|retreat|reverse back|withdraw|recede|backpedal|give ground) <by-far>
  <ask> (back up|reverse|back off) <by-far>
  (<verb-move> <steer-back>|back up|reverse) <by-far> <level>
  back (yourself|it|her|the drone) (up|off) <by-far>
  back <far> (up|off)
  (take|make) <far> (back|backwards|backward)
  <verb-move> <far> (behind you|to your rear|toward the back|to the back|tail first)
  (back|backward|backwards) <by-far>
to-hand: |
  {turn}
  {turn}
  to the {turn}
  to your {turn}
  (towards|toward|over to|off to|out to|on) (the|your) {turn} [side|hand side]
  to (the|your) {turn} (side|hand side)
  to {turn}
  ({turn}ward|{turn}wards|to {nautical})
sideways: |
  <verb-move> <to-hand> <by-far>
  <verb-move> <far> <to-hand>
  (strafe|slide|sidestep|side step|crab|shift|slip|shimmy|sidle|roll|dodge|skid|lean|scoot over|move over|budge up) (<to-hand> <by-far>|<far> <to-hand>) [<level>]
  <verb-move> (<to-hand> <by-far>|<far> <to-hand>) <level>
  <verb-move> (sideways|laterally|over|across|aside) (<to-hand> <by-far>|<far> <to-hand>)
  <verb-move> <far> (sideways|laterally|over) [,] <to-hand>
  (without turning|keeping your heading|facing the same way|don't turn , just) [,] <verb-move> <far> <to-hand>
  (take|make) <far> <to-hand>
  <far> <to-hand>
  <to-hand> <by-far>
  <verb-move> (sideways|laterally) , <to-hand> , <far>
compass: |
  <verb-move> [due|to the|towards the|further] {compass} <by-far>
  <verb-move> <far> [due|to the|toward the] {compass}
  <verb-move> (<far> ({compass}ward|{compass}wards)|({compass}ward|{compass}wards) <by-far>)
  <verb-move> <far> (in a {compass}erly direction|heading {compass}|on a {compass}erly heading)
  <verb-move> {compass} <by-far> <level>
  <far> [to the] {compass}
  {compass} <by-far>
towards-fence: |
  <verb-move> <far> (toward|towards|closer to|in the direction of) {fence}
  <verb-move> (toward|towards|closer to) {fence} (by|for) <far>
from-fence: |
  (back|move|pull|fly|go|step) (away|off|back) from {fence} (by|for) <far>
  (back|move|pull|fly|go|step) <far> (away|further) from {fence}
diagonal: |
  <verb-move> <far> diagonally [,] {lengthwise} (and|and to the|to the|and to your) {turn}
  <verb-move> diagonally {lengthwise} [and|and to the|to the|-] {turn} <by-far>
  <verb-move> <far> {lengthwise} (and|and to the|-) {turn} [, diagonally|on the diagonal]
forward-diagonal: |
  <diagonal>
  <verb-move> (diagonally <to-hand> <by-far>|<far> diagonally <to-hand>)
at-angle: |
  (at|at|at an angle of|on a bearing of|on a line|angled|angling|bearing|at about|heading|along a line|veering) {angle} <to-hand>
  (at|on) a {angle} (angle|bearing|diagonal|slant) <to-hand>
  [at] {angle} {turn} of (straight ahead|your heading|center|centre|your nose|forward|where you're facing)
  (at|at a bearing of) {angle} {rotation} [from your heading|from straight ahead]
  <to-hand> at {angle}
bearing: |
  <verb-move> [forward|ahead|diagonally|off] <far> [,] <at-angle>
  <verb-move> <far> <at-angle>
  <verb-move> [forward|off] <at-angle> [,] for <far>
  <verb-move> <far> (forward|ahead) <at-angle>
  <at-angle> , <verb-move> <far>
  <far> <at-angle>
  <verb-move> {angle} <to-hand> (for|,) <far>
  <verb-move> {angle} <to-hand> <far>
  <verb-move> <far> (on|along) a (line|heading|course|path) {angle} (<to-hand>|{turn} of (your heading|straight ahead))
bearing-clock: |
  <verb-move> <far> (at|to|towards|toward|in the direction of|on) [your|the] {clock} [position|direction]
  <verb-move> (to|towards|toward|at) [your] {clock} (for|,) <far>
  <far> (at|to|towards) [your] {clock}
bearing-heading: |
  <verb-move> <far> (on|at|along) [a] [compass] (heading|course|compass bearing) [of] {heading}
  (fly|steer|hold) (heading|course) {heading} for <far>
move-more: |
  [<verb-move>] (another|a further) {distance} [the same way|in the same direction|that way]
  [<verb-move>] {distance} (more|further|farther)
move-vague-forward: |
  <verb-move> (forward|forwards|ahead|straight|straight ahead|straight on|onward)
  (keep going|carry on|continue|keep moving|proceed|advance|forward|start moving|go on|keep straight) [straight|forward]
move-vague-side: |
  (go|head|move|fly|walk|drift|slide|shift|keep|stay|strafe) <to-hand>
move-vague-back: |
  (go|head|move|fly|walk) (backwards|backward|back the other way|the other way|in the opposite direction)
  (back up|reverse|double back)
move-vague-compass: |
  (go|head|move|fly|drive|travel|continue) [due|further|to the] {compass}
lead-in: |
  (go|walk|fly|move|head|continue|keep going) (straight|forward|ahead|straight ahead|on)
  (go|walk|fly|move|continue) (on|along|forward|straight) for a while

toward: |
  <verb-move> <far> (toward|towards|in the direction of|closer to|nearer to|nearer|at) {A}
  <verb-move> [forward] (toward|towards|closer to) {A} (by|for) <far>
  <verb-move> (forward|ahead) <far> (toward|towards) {A}
  (get|come|edge) <far> (closer|nearer) to {A}
  (approach|close in on|close the distance to) {A} by <far>
  <verb-move> (forward|ahead|straight) <far> to {A}
away: |
  (back away|back off|move away|back up|retreat|pull back|pull away|reverse away|step back|get away|fly away|move back|withdraw|go away|draw back|fall back|back out|step away|reverse|drift away|ease back|edge away|recoil|fly backwards|go backwards|head away|back up away) from
  <ask> (back away|back off|move away|retreat|pull back) from
retreat: |
  <away> {A} (by|by|for|,) <far>
  <away> {A} <far>
  (<verb-move>|back|back up|back off|retreat|reverse|get) <far> (away from|further from|farther from|back from|further away from|directly away from) {A}
  (back away|back off|back up|retreat|pull back|reverse|move away|step back|move back|withdraw|pull away) [by] <far> from {A}
  (put|add|open up|create) (another {distance}|{distance} more|an extra {distance}) between (you|yourself) and {A}
  (increase|widen|grow) (your|the) (distance|gap) (from|to) {A} by <far>
  (distance|separate|remove) yourself from {A} by <far>
  give {A} (another {distance}|{distance} more) [of] (room|space)
  (you're|you are) too (close to|near) {A} [,] (back off|back up|move away|retreat) <by-far>
  <far> away from {A} [please]
  (back|move|pull|step) (off|away|back) <far> from {A}
retreat-plain: |
  <away> {A}
  (back off|get clear of|give some space to|put some distance between you and) {A}

verb-turn: |
  (turn|turn|turn|rotate|rotate|pivot|yaw|spin|swivel|swing|twist|pan|turn yourself|rotate yourself)
  (turn|rotate)
  <ask> (turn|rotate|pivot|yaw|spin)
  (turn|rotate|spin|swing|yaw) (the drone|it|her|your body|the camera|your nose|your view)
  (keep turning|start turning|continue turning|turning|turn again|turn back)
on-spot: |
  (on the spot|in place|where you are|without moving|on your axis|in position|while hovering|staying where you are|from here)
so-wide: |
  {angle}
  {angle}
  {angle}
  (about|around|roughly|approximately|another|like|maybe|just|exactly|a further|say) {angle}
  {angle} (more|or so|further)
turn-way: |
  <to-hand>
  <to-hand>
  <to-hand>
  {rotation}
  (in a {rotation} direction|{rotation})
turn-angle: |
  <verb-turn> <turn-way> [by|through|for|,] <so-wide>
  <verb-turn> <turn-way> <so-wide>
  <verb-turn> [by|through] <so-wide> <turn-way>
  <verb-turn> <so-wide> <turn-way>
  <verb-turn> (<so-wide> <turn-way>|<turn-way> <so-wide>) [,] <on-spot>
  <verb-turn> (<on-spot>|around|round) (<so-wide> <turn-way>|<turn-way> [by] <so-wide>)
  <on-spot> [,] <verb-turn> <so-wide> <turn-way>
  (move|go|move|look|face|shift|come|veer|angle|point|head|bear) (<so-wide> <to-hand>|<to-hand> [by] <so-wide>)
  (make|do|take|perform|execute|give me) a {angle} (turn|rotation|pivot|spin|yaw) <turn-way>
  (make|do|take) a {angle} ({turn}|{rotation}|{turn} hand) [turn|rotation]
  (make|take) a {turn} [turn] [,|of|at] <so-wide>
  <verb-turn> <to-hand> at a {angle} angle
  <so-wide> <turn-way>
  <turn-way> [,] [turn] <so-wide>
  (turn|rotate) <to-hand> [a little] (more|further|again) [,] <so-wide>
  (move|go) ({angle} <to-hand>|<to-hand> {angle})
turn-fraction: |
  (make|do|take|perform|turn|rotate|spin|give me) {turns} <turn-way> [<on-spot>]
  <verb-turn> <turn-way> [by] {turns}
  {turns} <turn-way>
turn-more: |
  (<verb-turn>|and|go) (another {angle}|{angle} more|a further {angle}) [the same way|in the same direction]
turn-unsided: |
  <verb-turn> [around|round|by|through|a full] {angle} [<on-spot>]
  (do|make|pull|perform|execute|give me) a [quick|full|complete] {angle} [turn|spin|rotation] [<on-spot>]
  (do|make|turn|rotate|spin|complete) {turns} [<on-spot>]
turn-no-side: |
  <verb-turn> [by] <so-wide> [<on-spot>]
  (move|go) [another] {angle}
turn-slight: |
  (<verb-turn>|veer|bear|look|angle) @angle(slightly|a bit|a little|a touch|a tad|a little bit|somewhat|a hair|a smidge) <turn-way>
  (<verb-turn>|veer|bear|look) <turn-way> [just] @angle(slightly|a bit|a little|a touch|a tad|a little bit|some|a tiny bit|a smidge)
  (make|take|do) a @angle(slight|small|little) ({turn} [turn]|turn <to-hand>)
  @angle(slight) {turn}
turn-side: |
  <verb-turn> <turn-way> [<on-spot>]
  (turn|rotate) <to-hand>
  turn {turn} again
turn-around: |
  <verb-turn> (around|round) [<on-spot>]
  (turn|rotate) (completely|all the way|right|fully) (around|round)
  (turn|spin) (around|round) (to face|and face|so you face) (the other way|backwards|the way you came|behind you)
spin: |
  (spin|twirl|pirouette|whirl|do a spin|do a twirl|do a pirouette|give me a spin) [<on-spot>]
  (spin|turn|rotate) [around|round] in a [full|complete] circle [<on-spot>]
spin-count: |
  (spin|twirl|rotate|turn|pirouette) [around|round|all the way around] [<on-spot>] {count}
  (spin|rotate|turn) [around|round] {count} <on-spot>
spin-sided: |
  (spin|twirl|rotate|turn) [around|round] ({count} <turn-way>|<turn-way> {count}) [<on-spot>]
turn-clock: |
  <verb-turn> (to|towards|to face) [your|the] {clock} [position]
  (face|look at|look to|point at|point to|aim at|come to) [your] {clock}
verb-face: |
  (face|face|face|turn to face|turn to face|look at|look at|turn towards|turn toward|point at|turn to)
  (rotate|spin|swing|pivot|yaw|swivel|turn around|swing round|turn back|turn and) (to face|to look at|towards|to point at)
  (point|aim|turn|swing|direct|train|put) (the camera|your camera|yourself|your nose|the drone|the nose|the lens|your front|it) (at|towards|toward|to|on)
  (look|face|point|orient yourself|angle yourself|orient|aim|glance|gaze) (towards|toward|in the direction of|over at)
  <ask> (face|look at|turn to face|turn towards|point at)
  (line up with|line yourself up with|align with|align yourself with|square up to|stare at|turn and face|turn and look at|be facing|end up facing)
  (turn|rotate|spin|yaw|pan|keep turning) (until|till|so|so that) (you face|you're facing|you are facing|you're looking at|you are pointing at|the camera points at)
face: |
  <verb-face> {A}
  <verb-face> {A}
  <verb-face> {A} [,] (<on-spot>|but don't move|but stay where you are|without going to it|but don't fly there|and stay put)
  (<on-spot>|stay where you are and|don't move , just|stay put and|hold position and) [,] <verb-face> {A}
  (turn|rotate|spin|pan|keep turning) [<turn-way>|around] (until|till) (you (see|can see|spot|face) {A}|{A} is (in view|straight ahead|in front of you|centered|in the middle of the frame))
  (turn|rotate) <turn-way> (to face|towards|to look at) {A}
  (get|put|bring|center|centre|frame) {A} (in view|in frame|in your sights|in the middle of your view|in the camera|on camera)
  (eyes|camera|nose) (on|to|towards) {A}
facing: |
  (facing|looking at|pointing at|pointed at|and face|turned towards|with the camera on|with your nose towards) {A}
face-away: |
  (face|turn|look|point|rotate|turn to face|point the camera|point your nose|spin) [directly] away from {A}
  (turn|put|show) your (back|tail|rear) (on|to|towards) {A}
  (turn|rotate) (so|so that|until) {A} is [directly|right] behind you
  face (the opposite direction|the opposite way|the other way) from {A}
  (put|get|have) {A} (at your back|behind you) by turning
turn-compass: |
  (face|turn|turn to|turn to face|look|point|rotate to|rotate to face|face towards|turn towards|orient yourself|point yourself|aim|pivot|yaw to|spin to face|be facing) [due|the|to the] {compass}
  <ask> (face|turn|turn to|turn to face|look|rotate to) [due|the|to the] {compass}
  (face|turn|look) {compass}
  <verb-face> (the {compass}|{compass}|{fence})
  (point|aim|swing|turn) (your nose|the camera|the drone) [due|to the] {compass}
  (turn|rotate) (<to-hand>|around) (to face|until you face|so you're facing|due) {compass}
  (set|change|make) your (heading|orientation|direction) [to] {compass}
  (turn|face) ({compass}ward|{compass}wards|in a {compass}erly direction)
  (turn|rotate|spin) (until|till|so) (you're|you are|you) (heading|facing|pointing|face|looking) {compass}
  (face|look at|turn to|turn towards|point at) {fence}
turn-heading: |
  (turn|rotate|come|yaw|steer) to [a] [compass] (heading|course|bearing) [of] {heading}
  (set|change) [your] (heading|course) to {heading}
  (face|take up) [a] (heading|compass bearing) [of] {heading}
  heading {heading}
turn-around-sided: |
  (turn|spin|rotate|swing) @angle(around|round) <turn-way>
