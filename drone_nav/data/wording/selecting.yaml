# Ranks, references, lists and further routes. Model-written; text/grammar.py gives the notation.
# {names} is the plural of {name}, {noun} is {name} without its {adjective}, and {rank} an ordinal.

named: |
  the {name}
  the {name}
  the {name}
  the {name}
  (the|that|this) {name}
  (the|that) {name} (in front of you|ahead of you|up ahead|straight ahead|that you see|you can see|right there|over there|that's in front of you|out there|directly ahead|that you see in front of you|i mentioned|from before|you saw earlier)
  the {name} [that is|that's] in the (next room|other room|room|kitchen|office|hallway|lab|living room|bedroom|arena)
attributed: |
  the {noun} (that is|that's|which is|painted|coloured|colored) @attribute{adjective}
  the {noun} (,|-) the @attribute{adjective} one [,]
named-behind: |
  the {name} [that is|that's|which is] [right|directly|somewhere] (behind you|at your back|to your rear)
pick-side-after: |
  the {name} [that is|that's] (on|to|on|off to|over on|over to) (the|your) {hand} [side|hand side]
  the {name} (ahead|in front of you|you see) (on|to|and to) (the|your) {hand}
pick-side: |
  the {name} (on the far|at the far|on the extreme|at the very|all the way to the|furthest|farthest) {hand}
  the ({hand}most|{hand}most|{hand}|{hand} - hand|{hand} - most) {name}
pick-near: |
  the (closest|nearest) {name} [to you|you can find|you see]
pick-far: |
  the (last|final|rearmost|back|furthest away|most remote) {name} [in the row|in the line]
  the {name} (at the back|at the far end|at the end of the row|in the back|furthest from you|farthest from here)
  the (further|farther|more distant) [one] of the [two] {name}
pick-middle: |
  the (middle|middle|central|centre|center|middlemost) {name}
  the {name} [that is|that's] in the (middle|centre|center) [of the row|of the three]
  the middle [one] of the [three] {names}
pick-compass: |
  the {name} (in|to|on) the {compass} [side]
  the {compass} {name}
pick-near-second: |
  the {name} [that is|that's|which is] (nearest to|closest to|nearest|closer to|next to|right next to|adjacent to|near|by|beside|in front of|just behind) {B}
  the (nearest|closest) {name} to {B}
  whichever {name} is (nearest|closest to|closer to|next to) {B}
  the {name} [that is|that's|sitting|lying] (on|on top of|under|underneath|in|inside|against|above) {B}
pick-far-second: |
  the {name} [that is|that's|which is] (farthest|furthest|further|farther|most distant|the farthest|the furthest) [away] from {B}
  the (farthest|furthest|most distant) {name} from {B}
  whichever {name} is (farthest|furthest|farther|further) [away] from {B}
pick-side-second: |
  the {name} (that is|that's|which is|standing|just) (to the|on the) {hand} of {B}
  the {name} [to the] {hand} of {B}
pick-rank: |
  the {rank} {name} [you see|along|in the row|from you|you come to|from here|in line]
  the {rank} [-] (nearest|closest) {name} [to you]
  the {name} (that is|that's) {rank} (nearest|closest)
  the {rank} of the {names}
  {name} (number|no .|#) {position}
pick-rank-far: |
  the {rank} [-] (farthest|furthest|to last|last|from last|most distant) {name}
  the {rank} {name} from the (back|far end|end)
pick-rank-side: |
  the {rank} {name} (from|from|from|counting from|starting from|in from|starting at) (the|the|your) {hand}
  the {rank} (from the {hand}|{hand}most) {name}
  the {name} [that is|that's] {rank} from (the|your) {hand}
  the {rank} of the {names} [,] (from|counting from) the {hand}
  {name} number {position} (from|counting from) the {hand}
pick-rank-compass: |
  the {rank} {name} (from|counting from) the {compass}
  the {rank} ({compass}ernmost|most {compass}erly) {name}
pick-rank-near-second: ["the {rank} (nearest|closest) {name} to {B}", "the {name} {rank} (nearest|closest) to {B}"]
pick-rank-far-second: ["the {rank} (farthest|furthest) {name} from {B}"]
pick-every: |
  (all the|all of the|all|each of the|every one of the|both|both of the|all those|all three|all the different) {names}
  (every|each|every single|each and every) {name}
everything: |
  {word:everything} [you see|in the arena|in the field]
  (every|each) ({word:object}|{word:landmark}|{word:thing}|{word:item})
  (all the|all of the|all) ({word:objects}|{word:landmarks}|{word:things}|{word:items})
  {word:everything} else
except: |
  [,] (except|except for|but|but not|apart from|other than|besides|excluding|save|bar|aside from|skipping|leaving out|with the exception of|but skip) {B}
pronoun: |
  {word:it}
  {word:it}
  {word:it}
  {word:it}
  {word:it}
  {word:that}
  that {word:one}
  the same {word:one}
  that {word:thing}
  {word:it}
  {word:it}
  {word:him}
pronoun-other: ["the other {word:one}", "the other {word:one}", "the {word:other}", "its {word:twin}", "the remaining {word:one}", "another {word:one}", "a different {word:one}", "the next {word:one}"]
named-other: ["(the other|another|the other|a different|the remaining) {name}"]
named-same: ["(that|the) same {name}"]
to-every: |
  (visit|tour|go to|fly to|stop at|<go> to|call at|check out|inspect|go see|stop by) {A} [in turn|one by one|one after another|one at a time]
to-same: |
  (<go> (to|up to|towards|over to|back to)|approach|return to|get closer to|get close to) {A}
  (go|fly|head) {word:there}
  (go|fly) to {A}
side-same: ["(<go> to|<stop> (on|at)) {word:its} {side} [side]"]
behind-same: ["<go> [<round>] to {word:its} (far side|back|other side|rear)"]
to: |
  <verb-move> [forward|straight|ahead|over|up|back|on|straight ahead] (to|to|towards|toward|up to) {A}
  <verb-move> [forward|straight] (until|till) [you reach|you get to|you're at|you hit|you come to|you are next to] {A}
  <verb-move> (close to|closer to|near|next to|nearer to|right up to|as close as you can to|in front of|by the front of) {A}
  (return|go back|come back|head back|fly back) to {A}
  (go|go and|fly and|let's|try to) (find|visit|inspect|check out|investigate|examine|see|locate|check on) {A}
  (inspect|investigate|examine|check out|go near|navigate to|go for|seek) {A}
  (move|go|head|fly|drive|travel) {bearing} (to|towards|until you reach) {A}
  {A} (.|,|!) (go|go there|now|fly there|get going)
  (end|finish|start|begin|end up|wind up|finish up|wrap up) (at|by) {A}
  @slow(creep|crawl|inch|tiptoe) (to|up to|towards|over to) {A}
  <go> from {P} (to|towards|over to) {A}
  (go|head|fly|come|move) (down|up|out|off|along|across|round) to {A}
  (<go>|keep going) (until|till) {A} is [right|just|directly] (in front of you|before you|ahead of you)
  (go|go|fly|move) to {A}
  (go|go|fly|move) to {A}
  (go|go|fly|move) to {A}
  (go|go|fly|move) to {A}
over: |
  (fly|go|pass|cross|hover|move|glide|sail) (over|above|over the top of|across the top of|right over) {A}
  (overfly|do a flyover of|hop over|fly across) {A}
between: |
  (fly|go|pass|move|thread) (through|through the middle of|in between|down the middle between) {A} and {B}
past: |
  (pass|go past|fly past|fly by|walk past) {A} (so|so that|such that|and) (it's|it is|its) on your {other} [side|hand side]
  <round-by> ({A} <by-side>|<side-of>) and (go|continue|carry on|keep going|stop) (a little|a bit|slightly|just) (further|farther|beyond|past it|beyond it)
  {A} (will be|should be|is going to be|comes up) on your {other} [side] (,|.|and) (<round-by> {it}|<stop> (after|once|when|right after) you (pass|have passed|get past) {it})
  (<round-aim>|face|find) {A} [,] and [then] (pass|go by|go past) <by-side>
way-to: |
  (via|by way of|going via|stopping by|calling at|with a stop at|visiting|stopping off at|swinging by) {A}
  (after|but only after|but first|starting with|beginning with) {A}
way-past: ["(past|passing|passing by) <side-of>", "past {A} <by-side>", "passing (to the {side}|{side}) of {A}"]
way-past-plain: ["(past|passing by) {A}"]
way-behind-plain: ["(passing|going|looping) behind {A}"]
way-side: ["(via|by way of) <side-of>"]
way-lap: ["(circling|orbiting|looping) {A} [once] {spin}"]
way-lap-plain: ["(circling|orbiting|doing a lap of) {A} [once]"]
way-centre: ["(via|by way of|through|passing through) the (middle|centre|center) [of <steer-field>]"]
end-then-way: |
  {2} [,] {W} [<en-route>]
  {2} , {W} <en-route>
  {2} (, and|, but|.|;|but|and) ({1} <en-route>|<en-route> [,] {1})
  {2} , {W} (to get there|first)
heading-for: |
  (on the way|on your way|en route|while heading|while flying|as you go|as you fly|on the trip|when going|while going|as you head) (to|towards|over to) {A} [,]
after-that: |
  [,|.] (then|and then|then|and then|next|after that|and after that|afterwards) [,]
  (,|.) (once you're there|when you get there|and finally|finally|once that's done) [,]
spot-and: [and, and, ",", ".", ", and", "-", ". now", ", so", ";", ""]
once-done: ["(once|when|after|as soon as|only once|right after) (you've|you have) [first]"]

then: |
  [,|.] (and|and then|then) (um|uh|ok|okay|so|like|maybe|just|please|also|from there) [,]
  (,|.) (ok|okay|alright|all right|good|great|right ,|so|cool|perfect|nice) [,] (now|then|and then|next|and now) [,]
  [,|.] (and|then|and then|and|then|,)
  (;|.) (2|3|4|5|b|c) (.|:|{close})
  (->|>|=>|/|+)
  (,|.) (your next (step|task|job) is to|the next step is to|what you do next is|then what i want is for you to|you then|we then|then it should|then the drone should)
  (.|,|;) (on arrival|upon arrival|when you arrive|once you've arrived|from that spot|while you're there|at that point|there) [,]
opening: |
  (robot|drone|hey robot|ok robot|okay drone|quadcopter|copter|hey buddy|computer|little drone) [,|!|:]
  (um|uh|uhh|umm|hmm|er|ah|oh|mkay|kay|yeah|yes|yep|so|okay so|ok um|all right so|alright uh|well|and uh|and um|okay and|no|oh okay|actually|anyway|sure|fine|right then|sorry) [,]
  (hi|hello|hey|good morning|morning|hi there|hello there|greetings) [drone|robot] (!|,|.)
  (thanks|thank you|great|perfect|good job|nice|well done|that's good|excellent|awesome|that's fine|nice one) (,|.|!) [now|next]
  (i think|i guess|maybe|perhaps|i suppose|let's see|let me think|let me see|i wonder if you could|is it possible to|are you able to|do you think you could|would you be able to|may you|would it be possible for you to|if possible|it would be great if you could|i was hoping you could) [,]
  (1|a|step 1|task|mission|instruction|command|plan|todo) (.|:|{close})
  (for this (test|flight|run|one)|this time|for your next task|as a test|just for fun|for the demo|today) [,]
  (no need to rush|no need to be careful|nothing fancy|quick job|easy one|here we go|let's go|pay attention|listen up|one more thing|new instruction|last one) (,|:|.|-)
  (don't forget to|remember to|why not|be so kind as to|don't hesitate to|feel free to|how about we|would you care to)
closing: |
  (.|.|.|.|!|?|!!|...|. :{close}|!!!)
  [,|.] (please|thanks|thank you|ok|okay|robot|drone|for me please|if possible|if that's ok|when you can|for now|i think|i guess|again|next|now|as well|too|real quick|alright) [.|?|!]
  [,] (quickly|fast|as fast as you can|at full speed|at top speed|as quickly as possible|quick|hurry|at normal speed|carefully|safely|without crashing|precisely)
  (,|.|-) (<remark>)
  (so|so that) (i|we) can (see|get a better look|have a look|see better|see what's there|check something|see it|get a good view)
  (to get a better (look|view)|for a closer look|to have a look|to see what's there|because i want to see it|since that's the goal)
remark: |
  (it's|it is|it should be) (not far|easy to spot|over there|close by|somewhere around|the one i want|hard to miss|quite small|pretty big|in the arena somewhere|important)
  (you can't miss it|you'll see it|you know the one|that's where i need you|that should do it|that's the plan|that will be all|no hurry|good luck|have fun|you can do it|shouldn't be hard|be careful|i'll be watching|nothing else|that's the whole mission|simple as that|much appreciated|i'd appreciate it|and that's the end)
hesitation: [um, uh, uh, um, er, uhh, umm, erm, hmm, ah, like, you know, let's see, mm, ", um ,", ", uh ,", "...", let's say, i guess]
correction: |
  [,|.|-|...] (no|no wait|no wait|wait no|sorry|i mean|sorry i mean|sorry , i meant|no sorry|oops|oops i mean|actually|actually no|no actually|or rather|make that|actually make that|no make it|correction|i meant|er no|uh no|no no|scratch that|hang on , no|wait , i mean|my mistake|my bad|change that to|excuse me|no , i said|um i mean|whoops|hold on , make it|on second thought|no , wait|no , sorry , i mean|actually , make it|sorry , that should be) [,|:|-]
restart: |
  [,|.|-|...] (no wait|wait no|no|actually no|actually , scratch that|scratch that|forget that|never mind that|cancel that|sorry|no sorry|oops|on second thought|on second thoughts|actually|ignore that|change of plan|wait , no|hold on , no|belay that|strike that|disregard that|i changed my mind|no , don't|no , forget it|sorry , i meant|i mean|or rather|actually , never mind|hmm no|wait , don't do that|correction|no no no|nah|or better yet|nope) [,|.|:|-|, just|, instead]
negation: |
  (don't|do not|never|no need to|you don't need to|please don't|i don't want you to|you shouldn't) <forbidden>
  (don't|do not|never|dont|don't ever|you must not|you mustn't|better not) @discarded<prohibited>
  (avoid|stop|quit|no|no more) @discarded((going to|flying to|circling|approaching) {X}|landing|climbing|turning|spinning|going (left|right|up|forward))
forbidden: |
  (go to|fly to|visit|head for|circle|stop at|approach|go towards|orbit|face|look at|bother with|go behind|land at) {X}
  (land|land yet|turn|turn around|climb|go up|go down|turn (left|right)|go (left|right|forward|back|backwards|home)|back up|wait|move yet|take off|stop|come back|spin)
preamble: |
  <negation> (,|.|;|-|, instead|, just|, but|. instead ,)
  (instead of|rather than) (going to {X}|flying to {X}|circling {X}|landing|turning (left|right|around)|going (left|right|forward|back)) [,]
  (i don't want|i don't care about|we're done with|i'm not interested in|it's not) {X} (,|.|;)
contrast: |
  (,|.|;|, but|and|but) <negation>
  [,] (not|not to|and not to|instead of|rather than) {X}
instead: ["", "", "", "", instead]
joiner: [and, and, and, ", and", ",", then, then, ", then", ", then", and then, and then, ". then", "."]
withdrawn: |
  <go> (to|towards|over|behind|past|around) {X} [on the left|on its right|slowly]
  (circle|orbit|face|visit|find|land by|hover over|look at|approach) {X}
  <verb-move> (forward|back|left|right|north|south|east|west|up|down) [{distance}]
  (turn|rotate) (left|right|around) [{angle}]
  (land|take off|go home|come back|climb to {height}|wait {duration}|go to the (red|blue) fence|go to the middle)
side: |
  [<go>] to {A} [,] ([on] the {side} side of it|its {side} side|{side} side)
  (<go> to|<stop> (on|at|by)) {A} 's {side} [-] hand side
  (<go>|get) to the {side} of {A}
behind: |
  (<go>|get|hide) behind {A} [,] (going|via|by|from) (the {side}|its {side}|{spin})
  (go|curve|swing|come) {side} <round> {A}
tour-first: |
  (start|begin) (with|at) {A}
  (go to|visit|fly to) {A}
  {A}
tour-next: |
  (->|>|,|then) {A}
tour-last: |
  [,] and (last of all|to finish|end at|finish at|finish with|end with) {A}
in-order: |
  {1} [,] (then|and) (finish|end|follow up|wrap up) by {2ing}
out-of-order: |
  {2} [,] (having|having first|after having) {1ed}
  {2} (,|.) but (before you do|before doing so|before you go|not before you|first you must|first you need to) [,] {1}
  (the last thing is to|lastly|at the very end) {2} (,|.|;) (but first|before that|first) [,] {1}
  (don't|do not) {2} (until|till|before) (you've|you have) {1ed}
  {2} (.|,) (oh and first|and first|oh but first|first though) [,] {1}
named-possessed: |
  {name}
look: |
  (what do you see|what can you see|what's around|what is around you|what's here|what objects (are there|do you see|can you see)|what's in the (room|arena)|what is out there|see anything|do you see anything) [now|right now|from here|around you] [?]
  (look|scan|have a look|take a look|glance) [all] (around|round|around you|around the room) [and tell me what you see]
  (tell me|describe|report|say|list|let me know) (what you see|what you can see|what's around|what is there|your surroundings|the objects you see)
look-for: |
  (is there|do you see|can you see|are you able to see|can you spot|do you have eyes on|tell me if you see|check if there is|check whether there's|let me know if you see|see if there is|are there) {A} [anywhere|here|around|nearby|in here|from there] [?]
  is {A} (there|here|around|visible|in view|in sight) [?]
indefinite: |
  (a|a|an|any|the) {name}
through: |
  <verb-move> [forward|straight|right|on] through {A}
  (pass|exit|leave|enter|go out|go in|get) (through|by|via) {A}
past-plain: |
  <stop> (after|once|when|just after|right after|as soon as) you (pass|have passed|get past|go by) {A}
list-next: |
  (,|and) {A}
  [,] (and|then|and then) {A}
list-next-sided: |
  [,] (and|then|and then|,) {A} (on the {side}|on its {side})
forward-short: |
  (forward {distance}|{distance} forward|{distance} ahead)
backward-short: |
  (back {distance}|{distance} back|backwards {distance}|{distance} backwards)
sideways-short: |
  ({turn} {distance}|{distance} {turn}|{distance} to the {turn})
compass-short: |
  ({compass} {distance}|{distance} {compass}|{distance} to the {compass})
rise-short: |
  (up {distance}|{distance} up)
sink-short: |
  (down {distance}|{distance} down)
prohibited: |
  (go|move|fly) (forward|back|left|right|up|down|north) (1 m|two feet|50 cm|3 meters|a metre)
  (climb to (2 m|five feet|1.5 meters)|turn (left|right) (90|forty five) degrees|wait (5|ten) seconds|land|take off)
  (go|fly) (to|over|past|behind|around) {X}
