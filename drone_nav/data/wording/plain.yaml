# The plainest ways to say each leg. Model-written; grammar.py gives the notation.

go: [go, go, go, fly, fly, fly, move, head, travel, proceed, continue, navigate, walk,
  "(go|fly|head|move) (straight|forward|ahead|on|over)", keep (going|flying|moving), make your way]
stop: [stop, stop, stop, halt, hover, wait, finish, "end [up]", come to a (stop|halt), stay, pause]
round: [around, around, round]
its-side: ["(its|the|its) {side} [side|hand side]", "(its|the) {side}"]
by-side: ["(on|by|via|along|from|on|to) <its-side>"]
keeping: ["(keeping|with|leaving|and keep) {it} (on|to) your {other} [side|hand side]",
  "so [that] {it} (is|stays) (on|to) your {other}"]
side-of: ["the {side} [side|side|hand side] of {A}"]
far-side: ["(far|back|other|opposite|rear|far) side", back, rear]
there: ["", "", "", "", "", "", and <stop>, and <stop> there]

to:
  - <go> (to|to|towards|toward|up to) {A} <there>
  - (go|fly|head|move) (to|towards|toward) {A}
  - (go|go|fly) to {A}
  - (go|go|fly) to {A}
  - (go|go|fly) to {A}
  - (go|go|fly) to {A}
  - (go|go|fly) to {A}
  - <go> (to|towards|toward|up to) {A} and <stop> (in front of|before|just before|at|by|near|short of) {it}
  - <stop> (in front of|in front of|before|just before|at|by|near|next to|close to|short of|right in front of) {A}
  - (approach|reach|visit|head for|make for|get to|get close to|come to) {A} <there>
  - <go> (to the front of|to the near side of|in front of|up close to) {A}
  - <go> (until|till) you (reach|get to|are in front of|are at|are near|come to|arrive at|are just before) {A}
  - <find> {A}
  - (find|<find>) {A}
  - <find> {A} and <stop> (in front of|before|at|by|near) {it}
over:
  - <go> (over|above|directly over|directly above|on top of|right over|to the top of) {A} <there>
  - <stop> (over|above|directly over|directly above|on top of|right above|right over) {A}
  - <go> (to|towards|over) {A} and <stop> [directly|right] (over|above|on top of) {it}
  - hover (over|above) {A}
  - <go> (until|till) you are [directly|right] (over|above|on top of) {A}
side:
  - <go> (to|to|towards|up to) <side-of> <there>
  - (go|fly|head|move) to <side-of>
  - <stop> (on|at|to|by) <side-of>
  - (<stop>|<go>) [just|to] {side} of {A}
  - <go> (until|till|so that) {A} is [directly|just] (on|to) your {other} [side]
  - <stop> (with {A}|when {A} is|once {A} is|so that {A} is) (on|to) your {other} [side]
  - <go> (to|towards|up to) {A} and <stop> ((on|at|to) <its-side>|(on|to) the {side} of {it}|with {it} on your {other})
  - (<stop>|<go>|pull up|draw up) (beside|next to|alongside|level with) {A} (on <its-side>|<keeping>)
  - (<go> to|<stop> (on|at)) {A} 's {side} [side]
  - (approach|reach) (<side-of>|{A} on <its-side>)
  - (put|get|bring|have) {A} (on|to) your {other} [side]
past:
  - (pass|pass|pass by|<go> past|<go> past|<go> by|<go> beyond) {A} <by-side> <there>
  - (pass|go past|fly past) {A} on (its|the) {side} [side]
  - (pass|pass by|<go> past|<go> by) {A} [,] <keeping> <there>
  - (pass|pass by|<go> past|<go> by) {A} on your {other} [side]
  - (pass [by|on|to|along]|<go> (past|by|along)) <side-of> <there>
  - pass [just] {side} of {A}
  - <go> ((to|along|by) <side-of>|{side} of {A}) and (pass {it}|<go> past {it}|<stop> [just] (past|beyond) {it})
  - (keep|keeping|with) {A} (on|to) your {other} (and|as you|,) (pass|<go> past|<go> by) {it}
past-plain: ["(pass|pass by|<go> past|<go> by|<go> beyond) {A} <there>"]
behind:
  - (<go>|<stop>|get) behind {A} [,] ([going|flying|passing] <round> <its-side>|[going|flying|passing] <by-side>|[going] {spin}|<keeping>)
  - (<go>|curve|loop|swing|circle|arc) <round> <side-of> [,|and] <end-behind>
  - (<go>|curve|loop|swing|circle|arc) <round> {A} (<by-side>|{spin}|<keeping>) [,|and] <end-behind>
  - (<go>|curve|loop|swing|circle|arc) ({spin}|{side}) <round> {A} [,|and] <end-behind>
  - (circle|round) {A} ({spin}|<by-side>) [and] <end-behind>
  - (<go>|curve|swing) <round> (<side-of>|{A} <by-side>)
  - <go> ([<round>] to|to) the <far-side> of {A} [,] ([going|flying|passing] (<round> <its-side>|<by-side>|{spin})|<keeping>)
  - <go> {spin} to the <far-side> of {A}
  - (pass|<go> past) ({A} <by-side>|<side-of>) and (<stop>|<go>) behind {it}
  - (<go>|circle) (halfway|half way) <round> {A} ({spin}|<by-side>|<keeping>)
  - (make|fly|do) (a half|half a) (circle|loop|lap) (<round> {A} {spin}|{spin} <round> {A})
behind-plain:
  - (<go>|<stop>|get) behind {A}
  - <go> to the <far-side> of {A}
  - <go> <round> {A} [[and] <end-behind>]
end-behind: ["<stop> behind {it}", "<stop> behind {it}", "(to|to|<stop> (on|at)) (its|the) <far-side>",
  "to the <far-side> of {it}", "(until|till) you (are behind {it}|(reach|are on) (its|the) <far-side>)",
  "(go|get|to get|to end up|ending|stopping) behind {it}"]
full: [full, full, complete, whole]
loop: [circle, circle, loop, lap, orbit, circuit, turn]
once: [once, one time, completely, fully, all the way, "all the way <round>"]
lap:
  - "[make|fly|do|complete|go|fly in] (a|a|one) [<full>|<full>|<full>] <loop> (<round>|<round>|of) {A} [,] ([going] {spin}|{spin}|<keeping>)"
  - (make|fly|do|complete) (a|one) [<full>|<full>] ({spin} <loop>|<loop> {spin}) (<round>|<round>|of) {A}
  - (circle|orbit|circle <round>|loop <round>|lap) {A} (<once> {spin}|{spin} <once>|{spin}|[<once>] <keeping>)
  - (<go>|circle|loop) (all the way|once|completely|fully|right) <round> {A} [,] ({spin}|<keeping>|<by-side>)
  - (<go>|circle|loop) ({spin} (all the way|once)|(all the way|once) {spin}) <round> {A}
  - <go> (<round> {A} {spin}|{spin} <round> {A}) (in|for) (a|one) [<full>] <loop>
  - <go> <round> {A} (once {spin}|{spin} once|in a [<full>] {spin} <loop>|in a [<full>] <loop> {spin})
lap-plain:
  - (make|fly|do|complete) (a|one) [<full>|<full>] <loop> (<round>|of) {A}
  - (circle|orbit|circle <round>|loop <round>) {A} [<once>]
  - <go> (all the way|once|completely) <round> {A}
pair: ["{A} and {B}"]
middle: [midpoint, middle, point, spot, gap, space, halfway point]
between:
  - <go> [in] between <pair> <there>
  - (go|fly|stop) between <pair>
  - (<stop>|<go>|get) [halfway|midway|in|right|half way] between <pair>
  - (<go> (to|into|towards)|<stop> (at|in)) the <middle> (between|between|of) <pair>
  - <go> (until|till) you are [halfway|midway|in] between <pair>
fence:
  - <go> (to|to|towards|toward|up to) {fence} <there>
  - (approach|reach|head for|<stop> (at|by|near|before|in front of|short of|just before)) {fence}
  - <go> (until|till) you (reach|get to|are near|are at|come to) {fence}
  - <go> (to|towards) {fence} and <stop> [just] (before|short of|in front of|at|near) it
ahead: [forward, forward, forward, forwards, straight, ahead, straight ahead, straight on, straight forward]
about: ["", "", "", "", about, roughly, around]
forward:
  - (go|fly|move|head|travel|continue|walk|keep going) <ahead> [for|by] <about> {distance} <there>
  - (go|fly|move|head|travel|continue|walk) <about> {distance} <ahead> <there>
  - (go|fly|move) forward {distance}
  - (<ahead>|advance|fly|go) {distance}

find: [find, find, find, look for, search for, locate, look around for, seek out]
named: ["the {name}"]
spot: ["<find> {A}"]
turn-side: ["turn {turn}", "turn {turn}", "turn {turn}",
  "(turn|rotate|look|spin|veer|bear|swing|face) [to the|to your] {turn}", "(make|take) a {turn} [turn]"]
turn-around: [turn around, turn around, turn round, "turn (back|right around|all the way around)",
  "(spin|look|swing) <round>", look behind you, "(make|do) a u turn"]
and: [and, and, and, and, ",", then, and then, ", then", "."]
then: [then, then, then, ", then", and then, and then, ". then", ". next", ". after that", ", and after that",
  ", next", ".", and, ". from there", ". now", ". finally", ", and finally", ". afterwards", ";", ","]
opening: [please, now, first, drone, ok, "(can|could) you", i want you to, start by, you should, and then, just]
closing: [please, now, "and you are done", to finish, carefully, thanks, "and hold there"]

land: [land, land, land, land, touch down]
landing: ["<land>", "<land>", "<land>", "<land> (there|here|now)"]
take-off: [take off, take off, lift off]
wait: ["(wait|wait|hover|pause|hold|stay there|wait there|hover there|stop) for {duration}", "wait {duration}"]
climb-to: ["(climb|climb|rise|go up|fly up|descend|go down|drop|ascend) to [a height of|an altitude of] {height}",
  "hover at [a height of] {height}"]
rise: ["(go up|climb|rise|move up|fly up|ascend) [by] {distance}"]
sink: ["(go down|descend|drop|move down|come down) [by] {distance}"]
backward: ["((go|move|fly) (back|backward|backwards)|back up|reverse) [by] {distance}", "(go|move|fly) {distance} (back|backwards)"]
sideways: ["(go|move|fly|slide|strafe) ({distance} [to the|to your] {turn}|[to the] {turn} [by] {distance})"]
turn-angle: ["(turn|turn|rotate) ({angle} ([to the|to your] {turn}|{rotation})|([to the|to your] {turn}|{rotation}) [by] {angle})"]
face: ["(face|look at|turn to face|turn towards|point at) {A}"]
retreat: ["(back|move) away from {A} by {distance}", "(move|back) {distance} away from {A}"]
joiner: [and, and, and, then, ", then", and then, ",", ".", ". then"]
avoid-after: ["[,] avoiding {B}", "[,] (keeping|staying) (clear of|away from) {B}", "(but|and) avoid {B}"]
