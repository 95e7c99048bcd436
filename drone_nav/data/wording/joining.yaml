# What stands between and around the legs. Model-written; grammar.py gives the notation.

go: [go, fly, head, walk, cruise, zoom, zip, drift, glide, scoot, run, drive, sail, soar, buzz, float,
  hop, nip, pop, dash, race, roll, slide, steer, push, advance, wander, venture, journey, hurry, ease,
  fly on, carry on, press on, keep on, keep (walking|heading), continue (on|flying|walking),
  "(go|walk|move|head|fly|continue) (straight|forward|forwards|along|onward|across|off)",
  "(take|bring|get|steer|move) (yourself|us|the drone)", work your way, "(go|fly|move|head|walk|travel) <manner>", "<manner> <go>"]
stop: [stop, halt, hover, park, hold, hold position, pull up, settle, rest, stand, sit, brake,
  come to rest, wind up, finish up, hang, hang out, idle, linger, remain, stand by, stop moving,
  stop yourself, park yourself, position yourself, hold still, freeze, terminate, end your flight]
find: [find, spot, hunt for, hunt down, track down, scan for, seek, scout for, pick out, try to find,
  go find, go and find, look out for, search out, get eyes on,
  identify, discover, have a look for]
manner: [carefully, quickly, directly, smoothly, steadily, simply, just, immediately,
  right away, kind of, basically, promptly, cautiously, neatly, briskly]
and: [and, and, ",", ".", then, ", and", ", and then", ". then", "-", ":", ". now", ", now", so you can,
  ", after which you", and after that, ", next", ";", "& then", "&"]
then:
  - "[,|.] (then|and then|next|and next|after that|afterwards|afterward|later|now|and now) [,]"
  - "[,|.] (then|and then)"
  - "(,|.|;) (following that|from there|from here|after this|thereafter|subsequently|once there) [,]"
  - "(,|.|;) [and] (finally|lastly|last|last of all|to finish|at the end|in the end|eventually) [,]"
  - "(,|.|;) (second|secondly|third|thirdly|fourth|next up|step two|step three|step 2|step 3) [,|:]"
  - "(,|.|;) [and] (when|once|after) (that is|that's|you're|you are|this is) (done|finished|complete) [,]"
  - "(,|.|;) [and] (when|once|after|as soon as) you (get there|arrive|have done that|did that|finish|are there) [,]"
  - "(,|.|;) (that done|with that done|having done that|done that ?|after which|whereupon|at that point) [,]"
  - "(,|.) (then|next|after that|now) (you|i want you to|you should|you need to|you'll|we|please|just|let's)"
  - "(.|.|,|;|and|, and|-|!|. also|. ok now|. good , now|and also|plus|, followed by :)"
  - ""
opening:
  - "(ok|okay|alright|right ,|all right|so|well ,|hey|hi|hello|yo|um|uh|listen|look ,|good|great|cool) [drone|buddy|robot|mate|there] [,]"
  - "[hey|ok] (could|can|would|will) you [please|just|maybe|kindly]"
  - "i (want|need|would like|'d like) (you|the drone|it|us) to"
  - "(you|the drone|we) (should|must|need to|have to|will|are going to|can|gotta|want to|ought to)"
  - "(your|the) (job|task|goal|mission|aim|plan|next move|first step|route) is [to|:]"
  - "(first|firstly|first of all|first off|to start|to begin|to begin with|for starters|step one|step 1|1 .) [,|:]"
  - "(and|and then|then|next|now|and now|after that|from there|from here|finally|so then|also|afterwards) [,]"
  - "(please|pls|plz|kindly|just|let's|lets|try to|try and|go ahead and|be sure to|make sure you|time to)"
  - "(start|get going|wake up|get moving|set off) (and|,|then|and then|.)"
  - "(when you're ready|if you can|if you don't mind|do me a favor and|quick one|new task|here's the plan|whenever you like) [,|:]"
  - "(from where you are|from the start|from your position|from your starting point|starting here) [,]"
closing:
  - "[,|.] (please|pls|thanks|thank you|thx|cheers|ta|ok|okay ?|if you can|if you would|for me|will you|got it ?|mate|buddy)"
  - "(,|.|and) (that's it|that is all|you're done|we're done|done|job done|the end|that's the goal|that is your destination|mission complete)"
  - "(and|, then|. then|,|.) <stop> [there|right there|here|in place|for me|when you get there|once there]"
  - "(and|, then|.) (wait for (me|instructions|further orders)|await orders|take a look|have a look|call it a day)"
  - "[,] (<manner>|asap|right now|no rush|as fast as you can|when you're ready|at your own pace|to finish|to end)"
chatter: ["(make|get|bring|fetch|buy) me (a|some) (sandwich|coffee|tea|snack|beer|souvenir|present)",
  "(tell me|say|report|describe|let me know) (what you see|a joke|when you are done|the time|how it went|hello)",
  "(sing|dance|beep|relax|celebrate|take a bow|do a flip|have a rest|blink your lights|switch off|recharge)",
  "(i|we) (will|can) (take it from there|have lunch|be happy|call it a day|go to bed|talk later)"]
turn-either: ["(turn|veer|bear|rotate) [slightly|to the] (left|right)", "(make|take) a (left|right) [turn]"]
filler: [um, uh, like, just, you know, kinda, sort of, please, now, basically, really, maybe, er]

# Said before or after a leg, and changing nothing.
preamble:
  - "(ignore|forget|never mind|skip|don't bother with|disregard|pay no attention to) {X} (and|,|.|, just|;)"
  - "(ignoring|skipping|forgetting about|disregarding) {X} ,"
  - "(don't|do not|no need to) (go to|stop at|head for|visit|worry about|fly to) {X} (,|.|;|, instead|, just|but)"
  - "(instead of|rather than|not) {X} ,"
  - "with {X} (behind you|at your back|in view|in sight|in the distance) [,]"
  - "(leaving|leave) {X} (behind|alone|be) (,|and)"
  - "(you may|you might|you'll|you will) (see|notice) {X} (, but|but|, ignore it and)"
  - "(without stopping|keeping your height|no rush|at a steady pace) [,]"
contrast:
  - "[,] (not|and not|rather than|instead of|but not) {X}"
  - "[,] (ignoring|skipping|never mind|forget|and ignore|don't mind|paying no attention to) {X}"
  - "[,] leaving {X} behind"
  - "[,] (<manner>|without crashing|without hitting anything|as best you can|if you can|staying inside the fences)"
aside: ["[,] (avoiding|staying clear of|keeping away from|without touching|without hitting|and don't hit) {X}"]
leaving:
  - "(from|leaving|starting from|starting at|on leaving|after leaving) {P} [,]"
  - "(leave|depart|move on from) {P} (and|,)"
  - "(at|after|once at|once you are at|when you reach|when you're done with|once past|once near|once you get to) {P} [,]"

# Two legs in one construction. {1} is flown first; {1ing} is the same with its verb in -ing.
in-order:
  - "(after|once|when|as soon as) you {1} [,] [then] {2}"
  - "(after|upon|after first|on) {1ing} [,] {2}"
  - "(start|begin|start off|kick off) by {1ing} <then> {2}"
  - "{1} [,] (before|prior to|and finish by|and end by|followed by|and follow that by|, then finish by) {2ing}"
  - "{1} [,] (before you|and only then|so that you can then) {2}"
  - "{1} first [,] (then|and then|and) {2}"
  - "{1} , (then|and then|finally|lastly) {2ing}"
out-of-order:
  - "before you {2} , {1}"
  - "before {2ing} , {1}"
  - "before (you {2}|{2ing}) [,] {1}"
  - "before you {2} [,] [first|please|you must] {1}"
  - "(before|prior to|ahead of) {2ing} [,] [first] {1}"
  - "{2} [,] [but only|only|but] (after|once) you [first] {1}"
  - "{2} [,] [but only|only|right] after [first] {1ing}"
  - "{2} [,|.] (but first|but before that|before that|but beforehand|but start off and|first though) [,] {1}"
  - "{2} [,|.] but {1} (first|beforehand|before that)"
  - "{2} [,] (by first|first) {1ing}"
  - "(end|finish) by {2ing} [,] (but first|but start and|after you) {1}"

# A way and its end in one construction. {W} is the first leg by its way- rule, and {E} the second by
# its ending- rule. Any other wording of a way may say "stop", and so needs its order spelled out.
route-then-end: ["{1} {E}", "{1} {E}", "{1} {E}", "{1} {E}", "{1} , {E}", "{1} [,] [while] {2ing}", "{1} , {2ing}"]
end-then-route:
  - "{2} [,] by {1ing}"
  - "{2} [,] [while|by] {W}"
  - "{2} , {W} [<en-route>]"
  - "{2} [,] {1ing} <en-route>"
  - "{2} (, and|, but|.|;) ({1} <en-route>|<en-route> [,] {1})"
en-route: ["(on|along) the way", "on your way [there]", "as you go", "en route"]
until: [until, until, till, "up to where", "so that"]
as-far-as: [to, to, to, "(up|on|over|across|all the way) to", "as far as", "[in order] to (reach|get to|arrive at)",
  "<until> you (reach|get to|come to|arrive at|are at|are near)",
  "<until> you (reach|get to|come to|arrive at|are at|are near)"]
way-past: ["<way-past-plain> (<by-side>|<keeping>)"]
way-past-plain: ["(passing|(going|flying) (past|by)) {A}"]
way-behind: ["(going|flying|curving|swinging) <round> (<side-of>|{A} (<by-side>|{spin}))"]
way-behind-plain: ["(going|flying|curving|swinging) <round> {A}"]
way-over: ["(going|flying|passing|crossing) over {A}"]
way-between: ["(going|flying|passing) between {A} and {B}"]
ending-to: ["<as-far-as> {A}", "<as-far-as> {A}",
  "((stopping|ending [up]|finishing)|and (stop|end [up]|finish)) (at|at|by|near) {A}"]
ending-fence: ["<as-far-as> {fence}"]
ending-centre: ["(<as-far-as>|into) the (middle|centre|center) of the (field|arena|area)"]
ending-home: ["[back] <as-far-as> (the start|where you (started|began)|your starting point)"]
ending-over: ["(<until> you are|to end up|to hover) [right|directly] (over|above) {A}"]
ending-side: ["<until> {A} is (on|to) your {other}", "(<until> you are|to end up) on the {side} [side] of {A}"]
ending-between: ["(<until> you are|to end up) between {A} and {B}"]

# A list of landmarks, each of which is a leg to it.
tour-first: ["(visit|find|find|go to|fly to|<go> to|<find>|<stop> at|tour|reach|call at) [first] {A}",
  "(visit|find|go to|fly to) (these|the following|each of these) [in order|in turn] [:] {A}",
  "in (this|that) order [,|:] (visit|find|go to) {A}", "first {A}"]
tour-next: [", {A}", "[,] (then|and then|after that) [to|on to] {A}", "[,] (next|followed by) {A}",
  "[,|.] (then|and then|next|and|now) (find|<find>|visit|go to) {A}", "(-|;|.) {A}"]
tour-last: ["[,] and {A}", "[,] and (finally|then|lastly|last) [to] {A}", "<tour-next>", "<tour-next>",
  "[,] and {A} [,] (in that order|in order|in turn|one after the other|one by one)"]
home: ["back", "(come|go|fly|head) back", "return", "back (again|home|here)"]
via: ["[,] (via|by way of|going via|calling at|with a stop at|after visiting|stopping first at) {A}"]
verb: [go, fly, move, head, travel, proceed, continue, navigate, walk, make, stop, halt, hover, pass,
  circle, orbit, loop, curve, swing, arc, approach, reach, visit, get, come, find, locate, turn, do,
  complete, keep, take, cruise, drift, glide, slip, skirt, sweep, pull, park, run, steer, zip, look]

to: ["<find> {A}", "{A}",
  "<go> (until|till) you (are about to hit|almost hit|nearly reach|are close to) {A}",
  "<go> (towards|toward|to) {A} [,] stopping (once|when) [you are] (near|close to|at|in front of) {it}",
  "(turn|veer|curve|bear|angle) (towards|toward) {A} and <go> (to|towards|up to) {it}",
  "(towards|toward|to|on to|over to|onto) {A}",
  "(when|once) you (are facing|face|see|can see) {A} [,] <go> (towards|toward|to|up to) {it}"]
past: ["(pass|<go> (past|by)) {A} (<by-side>|<keeping>) [,] (until|till|so that|and <stop> (when|once)) <left-behind>"]
behind: ["(turn|make a turn|make a u turn|hook|wrap) {other} <round> {A}",
  "<go> (towards|toward|to) {A} [,] (curving|going|swinging|bending|veering) <round> {it} (<by-side>|{spin})"]
left-behind: ["{it} (is|lies|falls|drops) (behind you|at your back|in your wake|astern)",
  "you (have left|have put|leave|have) {it} behind [you]"]

the: [the, the, the, the, the, the, the, the, the, the, the, the, the, the, that, that, a, this, ""]
thing: [thing, object, one, item, thingy, shape, landmark, looking thing]
whim: [small, little, big, large, tall, tiny, old, nice, huge, short, lone, funny, weird, toy, nearby,
  distant, cute, ugly, lonely, giant, single, white, brown, dark, pale, grey]
named: ["<the> {name}", "<the> {name}", "<the> {name}", "<the> {name}", "<the> {name}", "<the> {name}",
  "<the> {name}", "<the> {name}", "<the> {name}", "<the> {name}", "<the> {name}", "<the> {name}",
  "<the> {name} (thing|thingy|over there|you see|there|ahead|in the distance|in the field|or whatever it is)",
  "(what looks like a|the thing that looks like a|something like a|some kind of) {name}"]
fence-name: ["the {colour} fence", "the {colour} fence", "the {colour} <barrier>", "[the] {colour} <barrier>",
  "the <barrier> (that is|that's|painted|which is) {colour}", "the ({compass}|{compass}ern) <barrier>",
  "the <barrier> (to|in|on) the {compass}"]
barrier: [fence, wall, barrier, railing, rail, boundary, border, edge, side, fencing, fence line, perimeter]
metres: [m, m, meters, metres, meter, metre]
feet: [feet, feet, ft, foot]
centimetres: [cm, centimeters, centimetres]
yards: [yards, yard]
squares: [squares, square, cells, cell, spaces, space, tiles, blocks, steps]
degrees: [degrees, degrees, degree, deg, °]
