# Requests to refuse, by cause. Model-written; text/grammar.py gives the notation.
# {X} is a known object, {Y} an unknown one, and {length}, {time} and {times} are quantities.

object: ["{X}", "{X}", "{X}", "{Y}", "{Y}", it, it, that, them, "my <belonging>", "some <belonging>"]
belonging: [keys, phone, glasses, water, coffee, mail, bag, lunch, tools, medicine, milk, snacks, clothes, book, drink]
person: |
  (me|me|him|her|them|us|my friend|my dog|the dog|the cat|the kids|john|anna|my brother|that woman|the guy in front of you|whoever walks in|the people|my hand|the operator|the intruder|the owner)
verb-handle: |
  (pick up|grab|take|get|fetch|bring|carry|lift|collect|retrieve|grasp|hold|catch|snatch|scoop up|haul|drag|tow|pull|push|shove|nudge|move|relocate|steal|deliver|transport|hook|pluck|gather)
  (knock over|knock down|hit|ram|crash into|smash|destroy|break|attack|shoot|bomb|kick|topple|tip over|bump|bump into|touch|tap|poke|slam into|collide with|blow up|crush|flatten|punch|strike|kill|blast|zap|burn|fire at|scare|tackle|smack|fly into)
  (open|close|shut|lock|unlock|clean|wash|wipe|dust|paint|spray|water|feed|fix|repair|cut|chop|trim|peel|eat|drink|taste|cook|fill|empty|pour|plug in|unplug|press|flip|shake|squeeze|throw|toss|drop|release|place|put down|stack|sort|wrap|cover|mark|label|tag|weigh|sniff|smell|hug|kiss|pet|ride|drive|build|remove|hide|bury|dig up|plant|harvest|mow|light|ignite|extinguish|heat|cool|dry|polish|sweep|replace|swap|juggle|rescue|sell|buy|decorate|tidy|attach|tie up|wake|tickle|lick|bite|melt|rotate|tilt|use|operate|activate|start|sit on|climb)
  (turn on|turn off|switch on|switch off|turn over|take away|throw away|put away|set fire to|get rid of|blow on|shine a light on|play with|talk to|wave at|sing to)
manipulation: |
  <verb-handle> <object>
  <verb-handle> <object>
  <verb-handle> <object>
  <verb-handle> {Y} (on|near|in|from|next to|behind|under) (<object>|the (kitchen|bedroom|table|floor|shelf))
  (bring|carry|take|deliver|move|drag|push|return|give|hand|send) <object> (to|over to|back to|into|next to|towards) (<object>|<person>|the start)
  (put|place|drop|leave|set|hang|throw|stack) (<object>|a (package|parcel|ball|flag|marker)) (on|in|by|near|onto|at|under|behind) <object>
  (bring|get|fetch|give|hand|grab|pass|find) (me|us|him) (<object>|a (drink|coffee|beer|snack|sandwich|towel))
  (pick|lift|knock|push|tip|turn|switch|bring|blow|flip|put|take|mow) <object> (up|over|down|off|on|back|here|away|out)
  (push|move|drag|pull|slide|lift|raise) {X} ({length} [to the] (left|right|forward|north|up)|(left|right|forward|back) {length})
  (drop|release|deliver|unload|dump|jettison) (the|a|your) (payload|package|cargo|load|parcel|bomb|ball|supplies)
  (make|cook|brew|prepare) [me] (a|some) (sandwich|coffee|tea|dinner|toast)
  (make|tell|order|get) {X} [to] (go to {X}|move|turn around|land|jump|follow you)
  (land|launch|raise|lower) {X}
camera: |
  (take|snap|get|grab|shoot|capture|send|send me|give me|save) (a|another|one|some|a few|two|a quick|a close up|a nice) (photo|picture|pic|photos|pictures|image|snapshot|shot|selfie|video|photograph|panorama|screenshot|clip) [of <object>|of me|of what you see|there|from above]
  (take|send) (a picture|a photo|picture|photo|an image)
  (photograph|film|record|video|videotape|livestream|scan|map|x - ray|zoom in on|3d scan|survey and map) (<object>|<person>|the (area|room|field))
  (start|stop|begin|keep) (recording|filming|streaming|the video|the camera|taking pictures|mapping)
  (zoom in|zoom out|tilt the camera (up|down)|look (up|down)|point the camera (up|down|at the sky)|say cheese|record a video|picture|photo|show me the feed|make a map)
acrobatics: |
  (do|perform|make|pull|try|execute|show me|give me|throw in) (a|a quick|a double|a little|another|two|some) (flip|backflip|back flip|front flip|barrel roll|somersault|roll|loop the loop|loop - de - loop|trick|dance|cartwheel|stunt|nosedive|flips|handstand|corkscrew|tumble|wiggle|bow|victory dance|vertical loop|tricks)
  (flip|flip over|roll over|dance|somersault|wiggle|wobble|fly upside down|go upside down|tumble|bounce|shake|wave|nod|bow|show off|fly inverted|flip twice|backflip|dive bomb|crash|free fall|fall|jump|tilt sideways|rock your wings|waggle|boogie)
  (roll|bank|pitch|tilt|lean|tip) (left|right|forward|back|over) [by] (45|30|90|20|ten) degrees
following: |
  (follow|chase|track|tail|escort|shadow|pursue|trail|stalk|accompany|keep up with|stay with|guard|watch|monitor|keep an eye on|lead|guide|race|hunt|go after|fly behind|herd|protect) (<person>|<person>|<object>) [around|everywhere|closely|as it moves|to <object>]
  (come|fly|go|move|head) (to|towards|over to|with|after|next to|near) (him|her|john|my friend|my brother|anna|my hand|where i am pointing|where i'm looking|my voice|the sound)
  (land|perch|sit) (on|in) my (hand|head|shoulder|palm|lap)
  (circle|orbit|face|look at|find|hover over|fly around) (me|him|her|us|john|my friend)
  (go|fly|move) (over there|there|that way|this way|over here|somewhere|anywhere|somewhere else|wherever you like|somewhere nice|to the usual place|away)
  (come|fly|get) (to me|here|over to me|towards me|to where i am|back to me|closer to me)
  (follow|chase|track) <object> (wherever|everywhere) (it|he|she) goes
if: |
  (if|if|if|unless|only if|in case|provided|assuming|whenever|as long as) <circumstance>
  (when|once|as soon as|after|the moment) <signal>
  (on my (signal|mark|command|word|count)|at (noon|sunset|midnight|5 pm|3 : 30)|tomorrow|tonight|on the count of three|every (hour|morning|day))
circumstance: |
  (you (see|find|spot|can see|can't see|don't see|can't find|notice|detect|hear)|there is|there's|there isn't|there's no) (<object>|anyone|anything|a person|something)
  {X} is (there|red|blue|open|closed|moving|empty|on the left|closer|bigger|missing|gone|visible|not there|taller than {X}|near {X})
  (it's|it is|it gets|it looks) (raining|dark|windy|safe|clear|sunny|too far|blocked|late|hot)
  (the battery is|your battery is|the battery gets|you are) (low|full|above half|charged|tired|lost)
  (the way|the path|the coast|the door) is (clear|blocked|open|free)
signal: |
  i (say (go|so|now|stop|when)|tell you [to|to stop]|clap|whistle|wave|give the (word|signal)|press the button|raise my hand|call you|get back|snap my fingers|count to three)
  (the (light turns green|alarm rings|music stops|timer ends|sun sets|bell rings|door opens|rain stops|battery runs out|battery is low)|someone (arrives|comes in|waves|calls)|{X} (moves|falls|leaves|lights up|turns red|disappears|arrives)|you hear (a beep|me|a noise|the signal))
condition: |
  wait (for|until|till) (<signal>|my (signal|command|go ahead)|the (signal|beep|green light)|someone to come|{X} to move)
  (otherwise|if not|or else|else|failing that|if so) [,] (go to|fly to|circle) {X}
question: |
  (tell me|let me know|report|say|check|find out|see|determine|confirm|verify|work out|report back) (what|whether|if|how many|where|which|how) (it is|colour it is|color it is|is there|is behind it|{X} is there|it's open|anyone is there|there are|big it is|far it is|{X} is|it looks like|is inside|it says)
  (count|describe|identify|measure|read|list|name|estimate|report on|tell me about|analyze|classify) (<object>|the (objects|landmarks|things|cones|trees|room|scene|sign|distance)|everything)
  (did you (see|find|spot|notice)|do you (recognize|remember|like)) ({X}|{Y}|anything|any {N}|me|that) [nearby|yet] [?]
  (where|what|how far|how big|how tall|what colour|what color|how far away|which way|how high|how close) (is|are) (<object>|you|we) [?]
  (what's|what is|who is|is anything) (in front of you|behind you|to your (left|right)|behind {X}|next to {X}|over there|on {X}|ahead) [?]
  (where are you|which way are you facing|how high are you|are you there yet|are you done|what are you doing|what happened|why did you stop|how fast can you (go|fly)|can you fly|what can you do|how far did you go|have you landed) [?]
  how many ({N}|objects|things|meters|feet|degrees) (are there|do you see|can you see|did you (see|count|go|turn)|is it to {X}) [?]
  (is|was) {X} (near|behind|left of|bigger than|closer than|next to|north of) {X} [?]
  (did you|have you) (go to|visit|pass|circle|reach|been to|seen|passed) {X} [?]
  (why did you|when did you|how did you|should i|should we|how would you|what if you) (go to {X}|turn (left|right)|land|stop|circle {X}|climb) [?]
  (report|tell me|what is|what's|give me|check) (your|the) (position|altitude|speed|battery|battery level|status|heading|location|temperature|time|weather|distance to {X})
  (report back|let me know|tell me|notify me|ping me|call me|text me) [when you get there|when you're done|what you find]
cancellation: |
  [actually|no|wait|oh|sorry|hmm|on second thought|no wait|oops] [,] (never mind|nevermind|cancel that|cancel|forget it|forget that|scratch that|abort|don't|don't bother|ignore that|disregard that|belay that|scrap that|don't do that|i changed my mind|strike that|skip it|call it off|i take that back|just kidding|cancel the whole thing|abort the mission|forget i said anything|let's not|cancel everything|leave it|undo that|forget about it|disregard)
  [actually|no|wait] [,] (never mind|forget it|no|scratch that|cancel that|don't) [,|.] (cancel that|stay where you are|don't move|do nothing|stay put|forget it|don't go|cancel|stay there|don't go anywhere)
relation: |
  (fly|go|pass|move|duck|slip|dive|get|hover|stop|squeeze|crawl|park|hide|land|sneak) (under|underneath|beneath|below|inside|into|in|within) ({X}|{X}|{Y}|it)
  (land|perch|touch down|set down|sit down|come down|settle down) (on|on top of|onto|atop|upon) ({X}|{X}|{Y}|it)
  (enter|exit|go inside|look inside|look under|get out of|climb into|dive into|go down|go up|swim in|tunnel under|peek into|come out of) ({X}|{Y}|the (room|building|stairs|hallway|doorway|hall|alley))
  (fly|go|get|hop|jump|head) (over|beyond|past|through|outside|across|behind) the [red|blue|white|yellow|north] (fence|wall|boundary|net)
  (leave|exit|escape|get out of|fly out of|go outside) (the (arena|cage|field|area|room|building)|here)
  (go|fly|head) (outside|upstairs|downstairs|indoors|underground|underwater|to the ceiling|into space|next door)
  (go|move|drive|proceed|continue) [forward|straight] (into|down|along|to the end of) the [first|next|open] (door|doorway|hallway|opening|hall|room|corridor|entrance|window) [on your (left|right)|in front of you|ahead]
path: |
  (fly|do|make|trace|draw|perform|fly in|go in|move in) (a|a big|a small|an|a {length}) (figure eight|figure 8|figure of eight|figure - eight|square|triangle|zigzag|zig zag|spiral|star|heart|rectangle|s shape|oval|hexagon|grid|lawnmower pattern|helix|sine wave|box pattern|diamond|slalom|search pattern|infinity sign) [pattern|shape] [<round> {X}|<round> {X} and {X}|in the air|between {X} and {X}|over {X}]
  (fly|do|make|go in|fly in) a [big|small|{length}] (circle|loop) (in the air|here|in the middle|to the left|of radius {length})
  (zigzag|zig zag|weave|spiral|slalom|snake|meander|corkscrew|wind|swerve) (to|towards|between|through|around|up|down|among|up around|in and out of) ({X}|{X} and {X}|the (cones|trees|objects))
  (follow|trace|hug|fly along|go along|move along|run along|patrol|skirt|track|walk along|fly parallel to) the [red|blue|white|yellow|north|east] (fence|wall|perimeter|edge|boundary|path|line|road|border|river) [until the corner|to the end|to the corner|all the way round|for {length}]
  (explore|patrol|search|sweep|cover|survey|roam|wander around|wander|tour|comb|fly around|circle|lap) (the (area|arena|field|room|whole place|perimeter|map|cage)|everywhere|randomly|at random|freely)
  (retrace your (steps|path|route)|go back the way you came|do that in reverse|reverse the route|undo (that|the last move)|fly the route backwards|spell (my name|hello)|write your name|go back to where you just were|mirror that)
  (go|fly|move|head) (halfway|half way|part of the way|a third of the way|most of the way|partway) (to|towards) {X}
  (circle|orbit|fly around|loop around|go all the way around) (both {X} and {X}|{X} and {X} (together|at once|in one loop))
  (go|fly|move) to (coordinates|position|x|point|waypoint|gps) (1 , 2|3 2|= 2 , y = 3|2.5 , 1|7|alpha)
path-after: |
  (in a zigzag|in a spiral|in a curve|in an s shape|backwards|sideways|in reverse|tail first|while spinning|spinning as you go|along the fence|in a figure eight|in a wavy line|by the longest route|the long way round|while facing {X}|keeping the camera on {X}|while looking at {X}|in under {time}|within {time}|in exactly {time}|while turning|while rotating|with your eyes closed|on the ground|by a random route)
  (until|till) you (are|'re) (level with|halfway to|in line with|opposite) {X}
  (at the same time|simultaneously|both at once|all at once)
acrobatics-after: ["(upside down|inverted|while doing flips|doing a barrel roll|while dancing|with a flip)"]
camera-after: ["(while|and keep) (filming|recording|taking (pictures|photos)|streaming) [it]", "(to|and) (take a (photo|picture)|film it|photograph it)", "(for a photo|with the camera recording|taking pictures as you go)"]
manipulation-after: ["(carrying|holding|dragging|towing|pushing|with) (the (package|parcel|payload|ball|rope)|my <belonging>)", "(to|in order to) <manipulation>"]
device-after: ["with (your|the) (lights|leds|siren|music|motors|sensors) (on|off|flashing|playing)", "(while|and keep) (beeping|singing|flashing your lights|playing music|humming)", "(silently|in stealth mode|in sport mode|invisibly)"]
endless-after: |
  (forever|indefinitely|endlessly|for ever|all day|over and over|again and again|nonstop|non stop|continuously|repeatedly|a few times|several times|many times|a bunch of times|as many times as you can|for as long as you can|on a loop)
  (until|till) (<signal>|further notice|you get (bored|tired|dizzy)|you run out of battery|something happens|you (see|hit|find) (something|anything|an obstacle|someone))
choice-after: ["[,] or [maybe|else|perhaps] [to] {X} [, whichever|, your choice|, i don't mind|, you pick]"]
endless: |
  (keep|continue|carry on) (circling|orbiting|spinning|flying|going|turning|climbing|circling {X}|going around {X}|doing that|repeating that) <endless-after>
  (keep (circling|orbiting) {X}|keep spinning|never stop|don't ever stop|keep doing that|repeat forever|loop forever|(go|fly|climb) as (high|far) as (you can|possible))
  (go|fly) back and forth [between {X} and {X}]
  (go up|climb|rise|descend|go down|back up|go left|go right) (until|till) you (see|can see|spot|lose sight of) {X}
choice: |
  (go to|fly to|circle|visit|land by|face) [either] {X} or {X}
  (turn|go|move) [either] (left or right|right or left|up or down|north or south|forward or back) [{length}]
  (pick|choose) (a landmark|one|something|any object|a direction) [and go there]
device: |
  (turn|switch|put) (on|off) (the|your) (lights|light|camera|motors|leds|torch|flashlight|siren|gps|sensors|engine|propellers|spotlight)
  (turn|switch) (the|your) (lights|motors|leds|camera) (on|off|red|green)
  (beep|blink|flash|honk|buzz|whistle|sing|speak|shout|chirp|bark|scream|glow|flash your lights|blink your leds|sound the alarm|play (music|a song|a sound|a tune)|make a noise|say (hello|hi|something|my name)) [twice|three times|loudly|at me]
  (disarm|calibrate|reset|update|test|cut|kill|disable|enable|override|recalibrate) (the|your) (motors|sensors|compass|firmware|geofence|safety|power|gps|limits|obstacle avoidance)
  (reboot|restart|shut down|power off|power down|recharge|charge your battery|go to sleep|self destruct|explode|teleport|turn invisible|switch off|turn off|dock and charge|transform|become bigger|turn into a car)
  (connect to|disconnect from|pair with) (wifi|bluetooth|the controller|my phone)
  (switch|change|go) (to|into) (manual|sport|night|stealth|auto|follow me) mode
  (call|text|email|message|alert|warn|phone) (<person>|the police|an ambulance|my boss)
  (remember|save|memorize|store|log|bookmark) (this|that|the) (spot|place|position|route|location)
  (tell (me|us) a (joke|story)|order (a pizza|lunch)|set (a timer|an alarm)|write (a poem|a report)|check my email|do my homework|do the dishes|clean the (room|floor)|solve this)
odd-selector: |
  the @selector(biggest|largest|smallest|tallest|shortest|prettiest|oldest|newest|heaviest|brightest|darkest|best|nicest|ugliest|widest|lowest|highest|bigger|smaller|taller|larger|shorter|cheapest|correct|wrong|usual|moving|broken) {name}
  the {name} @selector(between {X} and {X}|i like|i like best|i am pointing at|i'm thinking of|that moved|with my name on it|in the corner|by the fence|near the wall|opposite {X}|closest to the fence)
  the {name} @selector((that is|that's|which is) (not|n't) (next to|near|by|beside|behind|closest to) ({X}|the start|you)|(that|which) isn't (red|blue|on the left|near {X})|you (haven't visited|have not seen|didn't visit))
  (my|your|his) @selector(favourite|favorite) {name}
  the {name} @selector('s (cage|shadow|owner|friend|house|door|wheel|nest|reflection|inside|keeper))
  the @selector((shadow|owner|reflection|picture|remains|inside|bottom|driver|twin|smell) of) the {name}
statement: |
  (this|that|it) is ({X}|{Y}|a {N}|the (kitchen|bedroom|living room)) [with {Y}|on {Y}]
  (there is|there's|there are|i see|i saw|i think there's|i can see|i found|we have|i counted) ({X}|{Y}|two {N}|some {N}|a lot of {N}) [on {Y}|near {X}|on the (left|right)|in the room|behind {X}]
  ({X}|{Y}) (is|was|should be|might be) (on|near|behind|next to|in|to the left of|in front of) ({X}|{Y}|you)
  (i|we|he|she|they|the drone|my friend) (went|flew|walked|drove|moved|ran) (to|past|around|over|behind) ({X}|{Y}) [yesterday|last week|earlier|already]
  (i|we|he|she) (turned (left|right|around)|landed|climbed {length}|walked {length}|waited {time}) [yesterday|earlier|at the lights]
  (i'm|i am|we're|we are) (ready|done|finished|not sure|confused|thinking|lost|good|here|back|waiting)
  {X} is {length} (tall|high|wide|away|long)
  ({time}|{times}|and then)
  (go|fly|travel) to (sleep|bed|hell|paris|london|new york|france|china|mars|the moon|work|school|war|town|jail|heaven|tokyo|australia|the future|infinity|great lengths|pieces|waste|plan b)
  (find|look for) (love|happiness|a job|peace|meaning)
fence-unnamed: |
  (<go> (to|towards|up to)|approach|<stop> (at|by|before)) the [nearest|closest|far|other|opposite|left|right|back|front|green|purple|black] (fence|wall|edge|boundary)
  (<verb-move>|keep going) [forward|straight|ahead|back|left|right] (until|till) you (hit|reach|get to) (the|a) (fence|wall|edge)
  <verb-move> (forward|straight|ahead|back) (to the (fence|wall|end)|as far as (you can|possible))
  (go|fly|head|move) (to|towards) the (green|purple|black|orange|pink|brown|grey|gray|wooden|big) (fence|wall|barrier)
corner-unnamed: |
  (<go> (to|into|towards)|<stop> in) (the|a) [nearest|closest|far|other|opposite|far left|back right|left|right] corner
move-timed: |
  <verb-move> (forward|straight|ahead) for <so-long>
stranger: |
  (door|doorway|front door|exit|entrance|gate|hallway|hall|room|office|garage|garden|porch|lounge|staircase|roof|ceiling fan|shelf|cabinet|cupboard|counter|couch|armchair|tv|television|screen|tv set|clock|vase|bucket|basket|jar|sign|stop sign|flag|map|mat|drawer|locker)
  (dog|puppy|bird|bear|wolf|fish|child|baby|teacher|doctor|chef|police officer|crowd|mountain|hill|river|road|street|beach|island|desert|church|school|bank|shop|store|factory|farm|playground|campfire|umbrella|hat|lemon|pear|peach|coconut|cabbage|broccoli|corn|cucumber|mango)
  (landing pad|helipad|charging station|target board|hoop|ring|net|goal|finish line|checkpoint|water bottle|fire extinguisher|traffic light|bus stop|rock band|apple pie|banana bread|pumpkin soup|box kite|palm reader|tank top|house key|car keys|boat ramp|lamp shade|coffee cup|soda|newspaper stand|fruit bowl|blorp|zorgle|flibbet|wug|snark|quux|gizmo|doohickey|widget|thingamajig)
move-at-speed: |
  <verb-move> (forward|straight|ahead) (at {speed} for <so-long>|for <so-long> at {speed})
move-uncounted: |
  <verb-move> [forward|straight|ahead] @distance(a few (feet|meters|steps|inches)|several (yards|metres|feet)|a lot|a long way|2|three|five|1.5|10|some meters|2 or 3 meters|two to three feet|far|a (fathom|furlong|light year)|5 (units|bananas|seconds worth|kg))
  <verb-move> (forward|ahead) @distance(minus (one|two|2) (meters|m|feet)|-1 m|-2 meters|negative 3 feet|a while|2 kg|five pounds|ten percent)
circle-timed: ["<verb-circle> {A} for <so-long>"]
hold: ["(stop|hover|wait|halt|hold position|stay|stay there|pause|hold still|freeze|stop moving|hover in place) [there|here|now]"]
negation-only: ["<negation>", "<negation>", "(ignore|forget|skip|<shun>) {X}"]
comma: [",", ",", "", "", ", then", ", but only"]
pause: [".", ".", ",", "...", "-", "", "!"]
relation-after: |
  (through|into|inside|under|down|out of|in through) (the (doorway|door|hallway|room|opening|window|hall|tunnel)|{X}|{Y})
turn-compass-angle: |
  <verb-turn> ({angle} [to the] {compass}|[to the] {compass} {angle})
turn-length: |
  (turn|rotate) <to-hand> {distance}
turn-unnamed: |
  <verb-face> the (wall|fence|corner|middle|start|centre|way you came)
  (turn|rotate|pivot|turn a bit|turn again|turn some more)
wait-vague: |
  <verb-wait> [there] for @duration(a while|some time|a few seconds|a long time|ages|several seconds|a little while|5|ten|a few minutes)
household: |
  (office chair|desk chair|swivel chair|stool|bar stool|sofa|couch|armchair|recliner|beanbag|ottoman|futon|bed|cot|desk|standing desk|workbench|dining table|side table|round table|coffee table|counter|kitchen island|sideboard|dresser|chest of drawers|wardrobe|filing cabinet|cabinet|bookcase|shelf|shelving unit|shoe rack|coat stand|tv stand|room divider|trolley|cart|easel|podium|locker)
  (fridge|mini fridge|freezer|oven|cooker|microwave|toaster|kettle|coffee machine|espresso maker|rice cooker|blender|mixer|dishwasher|washer|dryer|sink|tap|toilet|bath|shower|radiator|heater|air conditioner|desk fan|air purifier|humidifier|water cooler|vending machine|vacuum|robot vacuum|iron|floor lamp|desk lamp|light switch|power strip|extension cord|smoke detector|fire extinguisher|first aid kit)
  (laptop|computer|monitor|keyboard|mouse|tablet|mobile phone|printer|3d printer|shredder|photocopier|speaker|headset|webcam|router|server rack|projector|television|remote|game controller|camera|tripod|battery|charger|cable|hard drive|oscilloscope|multimeter|soldering iron|power supply|microscope|centrifuge|fume hood|beaker|flask|test tube rack|gas cylinder|robot arm|whiteboard|notice board|clipboard|binder|folder|stapler|tape dispenser|pencil case|pen holder|calculator|globe)
  (backpack|rucksack|bag|tote bag|duffel bag|suitcase|briefcase|handbag|lunch box|toolbox|tool kit|cardboard box|shoe box|cereal box|storage tub|laundry basket|waste basket|bucket|watering can|flower pot|potted plant|house plant|vase|picture frame|mirror|clock|rug|doormat|cushion|blanket|towel|umbrella|broom|mop|dustpan|spray bottle|paper towel roll|tissue box|candle|yoga mat|kettlebell|exercise bike|basketball|soccer ball|tennis ball|skateboard|helmet)
  (mug|cup|glass|water bottle|thermos|soda can|jar|bowl|plate|tray|frying pan|pot|teapot|jug|cutting board|dish rack|shoe|running shoe|boot|sandal|slipper|hat|cap|jacket|glove|book|stack of books|magazine|board game|puzzle|teddy bear|toy dinosaur|toy train|action figure|rubber duck|doll house|stuffed animal|lego set|guitar|keyboard stand|drum kit|hammer|drill|screwdriver|wrench|tape measure|paint can|pallet|bicycle|door|doorway|window|curtain|stairs|roll of tape|pair of scissors|bottle of shampoo|bag of chips|can of soup)
quality: |
  (red|blue|green|yellow|orange|purple|pink|black|white|grey|gray|brown|silver|beige|dark blue|light green|bright red|navy|turquoise|black and white|red and blue|striped|spotted|checked|transparent|multicolored)
  (red|blue|green|yellow|black|white|grey|brown)
  (wooden|metal|plastic|leather|glass|cardboard|fabric|wicker|ceramic|steel|rubber|paper|small|large|big|little|tall|round|square|old|new|open|closed|empty|folded|electric|fluffy|shiny)
owner: |
  (my|my|my|our|your|sam's|maria's|dad's|the teacher's|his|her)
detail: |
  with (the|a) (red|blue|green|white|black|yellow|brown|broken|round|wooden|long|open) (lid|handle|roof|top|label|logo|door|cover|stripe|sticker|cushion|frame|screen|strap)
  with (wheels|stripes|spots|drawers|arms|a handle|a lid|flowers|writing|legs|handles)
